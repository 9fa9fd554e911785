---
# The baseline for `--tags stage`: the release beside the running one, on all hosts at once, and its upgrade check.
- name: Stage the release by hand
  hosts: cinder_api
  gather_facts: false
  vars_files: [vars/serial.yml]
  tasks:
    - name: Install it
      ansible.builtin.shell: >-
        python3 -m venv --without-pip {{ release_dir }} &&
        uv pip install --python {{ release_dir }}/bin/python --compile-bytecode --no-index --find-links /srv/wheels
        --constraint /srv/wheels/constraints-{{ rollout_release }}.txt cinder {{ drivers | join(' ') }}
      changed_when: true

    - name: Run its upgrade check
      ansible.builtin.command: "{{ release_dir }}/bin/cinder-status --config-file /etc/cinder/cinder.conf upgrade check"
      register: check
      failed_when: check.rc > 1
      changed_when: false
      when: inventory_hostname == ansible_play_hosts[0]
