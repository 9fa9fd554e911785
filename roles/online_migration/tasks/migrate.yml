---
- name: Migrate the data
  rollout.cinder._migrate_data:
    host: "{{ _rollout_first }}"
    work: "{{ _rollout_plan.steps.online_migration }}"
    code: "{{ _rollout_plan.code[_rollout_fleet.first] }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
