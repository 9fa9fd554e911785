---
- name: Begin the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin_step}
  vars: {_rollout_step: verify}

- name: Create and delete a canary volume
  rollout.cinder._canary:
    settings: "{{ _rollout_own }}"
    expect_addon: "{{ _rollout_work.addon }}"
  run_once: true

- name: Record that the rollout is over
  rollout.cinder._on_host:
    do: mark
    then_mark: "{{ _rollout_work.marks }}"
  run_once: true
  when: _rollout_work.marks | length > 0
