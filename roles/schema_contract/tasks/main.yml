---
- name: Enter the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: enter}
  vars: {_rollout_step: schema_contract}

- name: Do the step's work
  ansible.builtin.include_tasks: work.yml
  when: _rollout_plan.steps.schema_contract.run
