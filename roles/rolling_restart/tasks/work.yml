---
- name: Restart in waves
  ansible.builtin.include_role: {name: rollout.cinder.rollout, tasks_from: waves}
  vars:
    _rollout_rolling: "{{ _rollout_work.waves }}"

- name: Survey every process
  ansible.builtin.include_role: {name: rollout.cinder.rollout, tasks_from: survey}

- name: Insist that every process runs the target's code
  ansible.builtin.fail:
    msg: "These changed behind the rollout's back: {{ _rollout_plan.steps.rolling_restart.todo | join('; ') }}. Run again."
  run_once: true
  when: _rollout_plan.steps.rolling_restart.run
