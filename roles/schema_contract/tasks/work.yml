---
- name: Begin the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin_step}
  vars: {_rollout_step: schema_contract}

- name: Fold back what the last API requests split
  rollout.cinder._on_host:
    do: addon
    args: [fold, --max-seconds, 20]
  run_once: true

- name: Drop the add-on's schema
  rollout.cinder._on_host:
    do: addon
    args: [db, drop, --services-are-stock]
  run_once: true
