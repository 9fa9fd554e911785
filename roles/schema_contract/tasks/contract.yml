---
- name: Drop the add-on's schema
  rollout.cinder._contract_schema:
    host: "{{ _rollout_first }}"
    alter: "{{ not _rollout_plan.pauses_apis }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
