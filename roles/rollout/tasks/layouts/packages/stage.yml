---
- name: Fetch the packages, and keep the installed ones for a rollback
  rollout.cinder._on_host:
    do: packages_stage
    location: "{{ _rollout_code.location }}"
