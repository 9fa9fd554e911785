---
- name: Check the tags and the variables' names
  rollout.cinder._check_names:
    tags: "{{ _rollout_tags }}"
  run_once: true
