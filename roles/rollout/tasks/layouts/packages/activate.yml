---
- name: Install the code that services start with
  rollout.cinder._packages_activate:
    location: "{{ _rollout_activating.location }}"
    build: "{{ _rollout_activating.addon }}"
