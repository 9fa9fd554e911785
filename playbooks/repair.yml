---
# Runs on the controller alone, through the API. --check is the dry run.
- name: Repair stuck backup states
  hosts: localhost
  gather_facts: false
  strategy: ansible.builtin.linear
  # An inventory's settings for all hosts would otherwise apply to the controller too.
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  roles:
    - rollout.cinder.repair
