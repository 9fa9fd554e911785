---
- name: Begin the wave
  ansible.builtin.set_fact:
    _rollout_wave: "{{ _rollout_planned_wave }}"
  run_once: true

- name: Wait for the hosts whose code is replaced in place
  ansible.builtin.include_tasks: settle.yml
  when: "'in place' in _rollout_wave.activate.values()"

- name: Activate beside the running code
  ansible.builtin.include_tasks: layouts/{{ _rollout_own.layout }}/activate.yml
  vars:
    _rollout_activating: "{{ _rollout_code }}"
  when: _rollout_wave.activate.get(inventory_hostname) == 'beside'

- name: Take the wave's APIs out of the load balancers
  ansible.builtin.import_tasks: drain_apis.yml

- name: Activate in place
  ansible.builtin.include_tasks: layouts/{{ _rollout_own.layout }}/activate.yml
  vars:
    _rollout_activating: "{{ _rollout_code }}"
  when: _rollout_wave.activate.get(inventory_hostname) == 'in place'

- name: See that the APIs are still out of HAProxy, since an install can take minutes
  rollout.cinder._on_host:
    do: haproxy
    state: drained
    servers: "{{ _rollout_wave.drain_servers.values() | list }}"
    socket_path: "{{ _rollout_own.haproxy_socket }}"
    backends: "{{ _rollout_own.haproxy_backends }}"
    timeout: "{{ _rollout_own.start_timeout }}"
  when:
    - inventory_hostname in _rollout_context.balancer_hosts and _rollout_wave.drain_servers | length > 0
    - "'in place' in _rollout_wave.activate.values()"

- name: Restart, and whatever happens put back in service what serves
  block:
    - name: Drain, restart and prove {{ _rollout_wave.title }}
      rollout.cinder._on_host:
        do: restart
        services: "{{ _rollout_wave.hosts[inventory_hostname] }}"
        expect: "{{ _rollout_code }}"
        give_up: "{{ _rollout_own.give_up }}"
        drain_timeout: "{{ _rollout_own.drain_timeout }}"
        start_timeout: "{{ _rollout_own.start_timeout }}"
      when: inventory_hostname in _rollout_wave.hosts
      register: _rollout_restart

    - name: Put back on its old code any service that failed
      ansible.builtin.include_tasks: put_back.yml
      when: _rollout_plan.can_put_back and _rollout_restart.has_failure | default(false)
  always:
    - name: Close the wave
      ansible.builtin.import_tasks: close_wave.yml
