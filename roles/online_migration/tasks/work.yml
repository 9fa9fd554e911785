---
- name: Begin the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin_step}
  vars: {_rollout_step: online_migration}

- name: Run Cinder's online migrations
  rollout.cinder._on_host:
    do: manage
    task: online_migrations
    location: "{{ _rollout_code.location }}"
    then_mark: "{{ _rollout_work.marks }}"
  run_once: true
  when: _rollout_work.cinder

- name: Split the status of the volumes in a backup state
  rollout.cinder._on_host:
    do: addon
    args: [migrate, --max-seconds, 20, --pause, "{{ _rollout_own.migration_pause }}"]
  run_once: true
  when: _rollout_work.addon
