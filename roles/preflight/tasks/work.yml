---
- name: Survey and check
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: first_survey}

- name: Show the plan
  rollout.cinder._say:
    lines: "{{ _rollout_plan | rollout.cinder._plan_lines }}"
  run_once: true
  when: _rollout_plan.refusal | length == 0

- name: Refuse
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: refuse}
