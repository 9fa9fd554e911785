---
- name: Pull the release's images
  rollout.cinder._containers_stage:
    location: "{{ _rollout_code.location }}"
