---
- name: Enter the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: enter}
  vars: {_rollout_step: rolling_restart}

- name: Do the step's work
  ansible.builtin.include_tasks: work.yml
  when: _rollout_plan.steps.rolling_restart.run
