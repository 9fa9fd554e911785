---
- name: Begin the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin_step}
  vars: {_rollout_step: schema_expand}

- name: Finish the old release's online migrations
  rollout.cinder._on_host:
    do: manage
    task: online_migrations
    location: "{{ _rollout_plan.origin[inventory_hostname].location }}"
    then_mark: "{{ omit if _rollout_work.sync else _rollout_work.marks }}"
  run_once: true
  when: _rollout_work.cinder

- name: Stop every service, for a jump over a release
  ansible.builtin.include_role: {name: rollout.cinder.rollout, tasks_from: waves}
  vars:
    _rollout_rolling: "{{ _rollout_work.waves }}"
  when: _rollout_work.waves | length > 0

- name: Expand Cinder's schema
  rollout.cinder._on_host:
    do: manage
    task: db_sync
    location: "{{ _rollout_code.location }}"
    then_mark: "{{ omit if _rollout_work.revisions else _rollout_work.marks }}"
  run_once: true
  when: _rollout_work.sync

- name: Run the target's upgrade check on its own schema
  rollout.cinder._on_host:
    do: manage
    task: upgrade_check
    location: "{{ _rollout_code.location }}"
    then_mark: "{{ _rollout_work.marks }}"
  run_once: true
  when: _rollout_work.cinder and _rollout_work.revisions | length > 0

- name: Add the add-on's schema
  rollout.cinder._on_host:
    do: addon
    args: [db, sync]
  run_once: true
  when: _rollout_work.addon

- name: Plan the start of the stopped services
  ansible.builtin.include_role: {name: rollout.cinder.rollout, tasks_from: survey}
  when: _rollout_work.waves | length > 0
