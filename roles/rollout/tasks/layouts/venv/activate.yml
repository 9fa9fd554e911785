---
- name: Choose the code that services start with
  rollout.cinder._on_host:
    do: venv_activate
    location: "{{ _rollout_activating.location }}"
    build: "{{ _rollout_activating.addon }}"
