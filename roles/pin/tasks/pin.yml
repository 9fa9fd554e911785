---
- name: Prepare the way back
  rollout.cinder._pin:
    host: "{{ _rollout_first }}"
    work: "{{ _rollout_plan.steps.pin }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
  register: _rollout_result  # noqa: var-naming[no-role-prefix] (the role rollout reads it)
