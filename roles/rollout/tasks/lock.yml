---
- name: Take the lock
  rollout.cinder._on_host:
    do: lock
    state: taken
    dead_run: "{{ _rollout_plan.dead_run }}"
  run_once: true
  register: _rollout_lock

- name: Survey again, now that no other run can change the cloud
  ansible.builtin.import_tasks: survey.yml

- name: Refuse what that survey found
  ansible.builtin.import_tasks: refuse.yml
