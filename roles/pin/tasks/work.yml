---
- name: Begin the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin_step}
  vars: {_rollout_step: pin}

- name: Dump the database
  rollout.cinder._on_host:
    do: dump
    directory: "{{ _rollout_own.dump_dir }}"
  run_once: true
  when: _rollout_work.dump
  register: _pin_dump

- name: Pin the versions and record the starting point
  rollout.cinder._on_host:
    do: pin
    rows: "{{ _rollout_work.rows }}"
    marks:
      journey: >-
        {{ _rollout_work.journey
           | combine({'dump': inventory_hostname ~ ':' ~ _pin_dump.path} if _rollout_work.dump else {}) }}
  run_once: true

- name: Shut the gate
  rollout.cinder._on_host:
    do: addon
    args: [gate, shut]
  run_once: true
  when: _rollout_work.fold

- name: Fold the volumes back to the single status
  rollout.cinder._on_host:
    do: addon
    args: [fold, --max-seconds, 20]
  run_once: true
  when: _rollout_work.fold
