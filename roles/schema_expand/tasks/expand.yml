---
- name: Get the database ready for the new code
  rollout.cinder._expand_schema:
    host: "{{ _rollout_first }}"
    work: "{{ _rollout_plan.steps.schema_expand }}"
    old: "{{ _rollout_plan.origin[_rollout_fleet.first] }}"
    new: "{{ _rollout_plan.code[_rollout_fleet.first] }}"
    early: "{{ _rollout_part.early | default(false) }}"
    alter: "{{ not _rollout_plan.pauses_apis }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
