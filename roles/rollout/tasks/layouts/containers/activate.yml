---
- name: Create the containers that services start with
  rollout.cinder._on_host:
    do: containers_activate
    location: "{{ _rollout_activating.location }}"
    build: "{{ _rollout_activating.addon }}"
