---
- name: Show Cinder's state
  hosts: "{{ groups | default({}) | rollout.cinder._play_hosts(hostvars.localhost | default({})) }}"
  gather_facts: false
  become: true
  # Whatever ansible.cfg says: a wave needs every host to take each task before any takes the next.
  strategy: ansible.builtin.linear
  any_errors_fatal: true
  vars:
    _rollout_playbook: status
  tasks:
    - name: Survey and show
      ansible.builtin.import_role: {name: rollout.cinder.report, tasks_from: status}
      tags: [always]
