---
- name: Open the gate
  rollout.cinder._open_gate:
    host: "{{ _rollout_first }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
