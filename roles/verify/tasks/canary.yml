---
- name: Create and delete a canary volume{{ ', while the way back is open' if _rollout_part.early is defined else '' }}
  rollout.cinder._canary:
    host: "{{ _rollout_first }}"
    expect_addon: "{{ _rollout_plan.steps.verify.addon }}"
    progress: "{{ {} if _rollout_part.early is defined else _rollout_plan.steps.verify.progress }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
