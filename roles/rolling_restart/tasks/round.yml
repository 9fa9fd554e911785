---
- name: Roll the waves that are left
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: waves}
  vars:
    _rollout_rolling: "{{ _rollout_plan.steps.rolling_restart.waves }}"

- name: Survey every process
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: survey}
