---
- name: Check the target
  rollout.cinder._check_target:
    host: "{{ _rollout_first }}"
    work: "{{ _rollout_plan.steps.stage }}"
    code: "{{ _rollout_plan.code[_rollout_fleet.first] }}"
    changes_schema: "{{ _rollout_plan.steps.schema_expand.revisions is truthy }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
