---
- name: Drop the add-on's schema
  rollout.cinder._contract_schema:
    host: "{{ _rollout_first }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
