---
- name: Create and delete a canary volume
  rollout.cinder._canary:
    host: "{{ _rollout_first }}"
    expect_addon: "{{ _rollout_plan.steps.verify.addon }}"
    progress: "{{ _rollout_plan.steps.verify.progress }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
