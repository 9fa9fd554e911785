---
# Every step starts here, so that each is safe to run alone with --tags.
- name: Survey, unless an earlier step has
  ansible.builtin.include_tasks: first_survey.yml
  when: _rollout_plan is not defined

# A dead run's lock is taken even with nothing else to do, so that it gets released.
- name: Prepare the step {{ _rollout_step }}
  ansible.builtin.include_tasks: begin_step.yml
  when: >-
    _rollout_plan.steps[_rollout_step].run or _rollout_plan.lock_is_abandoned or _rollout_plan.refusal | length > 0
