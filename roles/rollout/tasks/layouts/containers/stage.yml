---
- name: Pull the release's images
  rollout.cinder._on_host:
    do: containers_stage
    location: "{{ _rollout_code.location }}"
