---
- name: Check that the add-on fits the target
  rollout.cinder._on_host:
    do: addon_fit
    location: "{{ _rollout_code.location }}"
  run_once: true
  register: _rollout_fit

- name: Name the code that the add-on has not been tested with
  rollout.cinder._say:
    lines: "{{ ['The add-on relies on code of the target that it has not been tested with:'] + _rollout_fit.untested }}"
  run_once: true
  when: _rollout_fit.untested | length > 0

- name: Plan with the answer
  ansible.builtin.import_tasks: plan.yml
