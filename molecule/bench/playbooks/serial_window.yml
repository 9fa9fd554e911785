---
# The baseline for the window: Cinder's documented rolling upgrade, one service at a time, with no fixed sleep.
- name: Migrate the schema
  hosts: cinder_api[0]
  gather_facts: false
  vars_files: [vars/serial.yml]
  tasks:
    - name: Run db sync
      ansible.builtin.command: "{{ manage }} db sync"
      changed_when: true

    - name: Get a token
      ansible.builtin.uri:
        url: "{{ login.auth_url }}/auth/tokens"
        method: POST
        status_code: 201
        body_format: json
        body:
          auth:
            identity:
              methods: [password]
              password:
                user: {name: "{{ login.username }}", password: "{{ login.password }}", domain: {id: default}}
            scope:
              project: {name: "{{ login.project_name }}", domain: {id: default}}
      register: token
      no_log: true

- name: Make the next start run the new release
  hosts: cinder_api
  gather_facts: false
  vars_files: [vars/serial.yml]
  tasks:
    - name: Move the link
      ansible.builtin.file: {path: /opt/cinder/current, src: "{{ release_dir }}", state: link, follow: false}

- name: Restart the schedulers
  hosts: cinder_scheduler
  gather_facts: false
  serial: 1
  vars: {binary: cinder-scheduler}
  tasks: &daemon
    - name: Restart it
      ansible.builtin.systemd_service: {name: "{{ binary }}", state: restarted}

    # An RPC call that waits in the service's queue, so it returns the moment that the service is up.
    - name: Wait until it answers
      ansible.builtin.uri:
        url: http://infra:8776/v3/os-services/get-log
        method: PUT
        headers:
          X-Auth-Token: "{{ hostvars[groups.cinder_api[0]].token.x_subject_token }}"
          OpenStack-API-Version: volume 3.32
        body_format: json
        body: {binary: "{{ binary }}", server: "{{ inventory_hostname }}{{ backend | default('') }}", prefix: cinder.service}
      register: answer
      until: answer.json.log_levels | default([]) | length > 0
      retries: 20
      delay: 0

- name: Restart the volume services
  hosts: cinder_volume
  gather_facts: false
  serial: 1
  vars: {binary: cinder-volume, backend: "@lab"}
  tasks: *daemon

- name: Restart the backup services
  hosts: cinder_backup
  gather_facts: false
  serial: 1
  vars: {binary: cinder-backup}
  tasks: *daemon

- name: Restart the APIs
  hosts: cinder_api
  gather_facts: false
  serial: 1
  tasks: &api
    - name: Take it out of HAProxy, and let its requests end
      ansible.builtin.shell: |
        set -eo pipefail
        ask() { socat - /run/haproxy/admin.sock <<< "$1"; }
        ask "set server cinder_api/{{ inventory_hostname }} state maint"
        until ask "show stat" | grep '^cinder_api,{{ inventory_hostname }},[0-9]*,[0-9]*,0,'; do sleep 0.1; done
      args: {executable: /bin/bash}
      delegate_to: "{{ groups.haproxy[0] }}"
      changed_when: true

    - name: Restart it
      ansible.builtin.systemd_service: {name: cinder-api, state: restarted}

    # uWSGI listens at once, and holds the request until Cinder has loaded.
    - name: Wait until it answers
      ansible.builtin.uri: {url: "http://localhost:8776/healthcheck"}
      register: answer
      until: answer.status == 200
      retries: 100
      delay: 0

    - name: Put it back
      ansible.builtin.command:
        cmd: socat - /run/haproxy/admin.sock
        stdin: set server cinder_api/{{ inventory_hostname }} state ready
      delegate_to: "{{ groups.haproxy[0] }}"
      changed_when: true

- name: Clear the cached version caps
  hosts: cinder_scheduler:cinder_volume:cinder_backup
  gather_facts: false
  tasks:
    - name: Send SIGHUP  # noqa: command-instead-of-module (one task for the three units)
      ansible.builtin.command: systemctl reload cinder-scheduler cinder-volume cinder-backup
      changed_when: true

- name: Restart the APIs again, since a signal does not clear their caps
  hosts: cinder_api
  gather_facts: false
  serial: 1
  tasks: *api

- name: Migrate the data
  hosts: cinder_api[0]
  gather_facts: false
  vars_files: [vars/serial.yml]
  tasks:
    - name: Run the online migrations
      ansible.builtin.command: "{{ manage }} db online_data_migrations"
      changed_when: true
