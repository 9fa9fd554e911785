---
- name: Lift the pins{{ ', which is the point of no return' if _rollout_plan.steps.unpin.commits else '' }}
  rollout.cinder._lift_pins:
    host: "{{ _rollout_first }}"
    work: "{{ _rollout_plan.steps.unpin }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
