---
- name: Install the code that services start with
  rollout.cinder._on_host:
    do: packages_activate
    location: "{{ _rollout_activating.location }}"
    build: "{{ _rollout_activating.addon }}"
