---
- name: Show Cinder's state
  hosts: "{{ groups | default({}) | rollout.cinder._play_hosts(hostvars.localhost | default({})) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  vars:
    _rollout_playbook: status
  tasks:
    - name: Survey and show
      ansible.builtin.import_role: {name: rollout.cinder.report, tasks_from: status}
