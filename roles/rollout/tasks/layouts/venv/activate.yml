---
- name: Choose the code that services start with
  rollout.cinder._venv_activate:
    location: "{{ _rollout_activating.location }}"
    build: "{{ _rollout_activating.addon }}"
