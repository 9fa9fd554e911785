---
- name: Begin the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin_step}
  vars: {_rollout_step: rolling_restart}

- name: Restart in waves
  ansible.builtin.import_tasks: round.yml

- name: Drain and restart the services that were busy
  ansible.builtin.include_tasks: round.yml
  when: _rollout_plan.steps.rolling_restart.run and _rollout_plan.steps.rolling_restart.only_workers

- name: Insist that every process runs the target's code
  ansible.builtin.fail:
    msg: "These changed behind the rollout's back: {{ _rollout_plan.steps.rolling_restart.todo | join('; ') }}. Run again."
  run_once: true
  when: _rollout_plan.steps.rolling_restart.run
