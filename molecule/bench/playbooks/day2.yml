---
# One tag a measurement. Each prints what it found between "found:" and ":end".
- name: Call a day-2 module, or its baseline
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: List with the module
      tags: [info]
      block:
        - name: List
          rollout.cinder.backup_status_info: {all_projects: true, backup_status: "{{ statuses | default(omit) }}"}
          register: listed
        - name: Count
          ansible.builtin.debug: {msg: "found: {{ listed.volumes | length }} :end"}

    - name: List with openstacksdk
      tags: [sdk]
      block:
        - name: List
          ansible.builtin.command:
            argv:
              - "{{ ansible_playbook_python }}"
              - "{{ playbook_dir }}/../baselines/sdk_list.py"
              - "{{ {'statuses': statuses | default([none]), 'most': most | default(none)} | to_json }}"
          register: listed
          changed_when: false
        - name: Count
          ansible.builtin.debug: {msg: "found: {{ listed.stdout | from_json | length }} :end"}

    - name: Clear with the module
      tags: [clear]
      block:
        - name: Clear
          rollout.cinder.backup_status: {volumes: "{{ volumes }}", state: absent, force: true}
          register: cleared
        - name: Count
          ansible.builtin.debug: {msg: "found: {{ cleared.volumes | selectattr('changed') | length }} :end"}

    - name: Look for what is stuck
      tags: [repair]
      block:
        - name: Look
          rollout.cinder.backup_status_repair:
          check_mode: true
          register: looked
        - name: Name the volumes
          ansible.builtin.debug: {msg: "found: {{ looked.findings | map(attribute='volume_id') | join(' ') }} :end"}
