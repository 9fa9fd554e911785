---
- name: Note what runs before the operator's tasks
  rollout.cinder._on_host:
    do: custom_check
    step: "{{ _rollout_delivering.step }}"
    location: "{{ _rollout_delivering.code.location }}"
    build: "{{ _rollout_delivering.code.addon }}"
  register: _rollout_custom

- name: Run the operator's tasks
  ansible.builtin.include_tasks: "{{ _rollout_own['custom_' ~ _rollout_delivering.step ~ '_tasks'] }}"
  vars:
    cinder_location: "{{ _rollout_delivering.code.location }}"
    cinder_active_location: "{{ _rollout_custom.found.active }}"
    cinder_release: "{{ _rollout_own.release }}"
    cinder_units: "{{ _rollout_own.layout_data.units }}"
    cinder_unpack_dir: "{{ _rollout_custom.directory }}"

- name: Check what the operator's tasks did
  rollout.cinder._on_host:
    do: custom_check
    step: "{{ _rollout_delivering.step }}"
    location: "{{ _rollout_delivering.code.location }}"
    build: "{{ _rollout_delivering.code.addon }}"
    found: "{{ _rollout_custom.found }}"
