---
- name: Read the variables and the inventory
  rollout.cinder._begin:
    playbook: "{{ _rollout_playbook | default('upgrade') }}"
  run_once: true
  register: _rollout_begun

- name: Start the run's record
  ansible.builtin.set_fact:
    _rollout_context: "{{ _rollout_begun.context }}"
    _rollout_entered: []
    _rollout_waves: []
  run_once: true
