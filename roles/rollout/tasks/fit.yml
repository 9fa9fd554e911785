---
- name: Check that the add-on fits the target
  rollout.cinder._on_host:
    do: addon_fit
    location: "{{ _rollout_code.location }}"
  run_once: true
  register: _rollout_fit

- name: Plan with the answer
  ansible.builtin.import_tasks: plan.yml
