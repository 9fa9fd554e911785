---
- name: While the way back is open, let the canaries run for another {{ _rollout_plan.steps.unpin.soak ~ ' s' }}
  rollout.cinder._soak:
    host: "{{ _rollout_first }}"
    seconds: "{{ _rollout_plan.steps.unpin.soak }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
