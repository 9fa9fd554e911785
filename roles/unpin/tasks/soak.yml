---
- name: Let the canaries run for another {{ _rollout_plan.steps.unpin.soak }} s, while the way back is open
  rollout.cinder._soak:
    host: "{{ _rollout_first }}"
    seconds: "{{ _rollout_plan.steps.unpin.soak }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
