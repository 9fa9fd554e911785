---
- name: Begin the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin_step}
  vars: {_rollout_step: rolling_restart}

- name: Restart in waves
  ansible.builtin.import_tasks: round.yml

- name: Drain and restart the services that were busy
  ansible.builtin.include_tasks: round.yml
  when: _rollout_plan.steps.rolling_restart.waves | length > 0 and _rollout_plan.steps.rolling_restart.only_workers

- name: Insist that every process runs the target's code
  ansible.builtin.fail:
    msg: "These changed behind the rollout's back: {{ _rollout_plan.steps.rolling_restart.waves | map(attribute='title') | join('; ') }}. Run again."
  run_once: true
  when: _rollout_plan.steps.rolling_restart.waves | length > 0

- name: Create and delete a canary volume, while the way back is open
  rollout.cinder._canary:
    settings: "{{ _rollout_own }}"
    expect_addon: "{{ _rollout_plan.steps.verify.addon }}"
  run_once: true
  when: _rollout_work.canary
