---
- name: Read the variables and the inventory
  rollout.cinder._begin:
    playbook: "{{ _rollout_playbook | default('upgrade') }}"
  run_once: true
  register: _rollout_begun

- name: Start the run's record
  ansible.builtin.set_fact:
    _rollout_context: "{{ _rollout_begun.context }}"
    _rollout_entered: "{{ _rollout_entered | default({}) }}"
    _rollout_waves: "{{ _rollout_waves | default([]) }}"
  run_once: true

- name: Detect how Cinder is installed
  rollout.cinder._on_host:
    do: detect
    signs: "{{ _rollout_context.signs[inventory_hostname] }}"
  when: inventory_hostname in _rollout_context.cinder_hosts
  ignore_errors: "{{ _rollout_tolerant | default(false) }}"
  register: _rollout_detected

- name: Apply the layouts and presets
  rollout.cinder._lay_out:
  run_once: true
  register: _rollout_begun

- name: Keep the settings
  ansible.builtin.set_fact:
    _rollout_context: "{{ _rollout_begun.context }}"
    _rollout_surveyed: true
  run_once: true
