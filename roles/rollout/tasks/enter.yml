---
# Every step starts here, so that each is safe to run alone with --tags.
- name: Survey, unless an earlier step has
  ansible.builtin.include_tasks: first_survey.yml
  when: _rollout_plan is not defined

# A dead run's lock is taken even with nothing else to do, so that it gets released.
- name: Lock, unless an earlier step has
  ansible.builtin.include_tasks: lock.yml
  when: _rollout_lock is not defined and (_rollout_plan.steps[_rollout_step].run or _rollout_plan.lock_is_abandoned)

- name: Refuse
  ansible.builtin.import_tasks: refuse.yml

- name: Stop, because earlier steps were skipped
  ansible.builtin.fail:
    msg: "{{ _rollout_step }} cannot run before {{ _rollout_skipped | join(', ') }}. Run again with those tags, or with none."
  vars:
    _rollout_skipped: "{{ _rollout_plan.steps[_rollout_step].after | reject('in', _rollout_entered) }}"
  run_once: true
  when: _rollout_plan.steps[_rollout_step].run and _rollout_skipped | length > 0

- name: Begin the step {{ _rollout_step }}
  ansible.builtin.set_fact:
    _rollout_entered: "{{ _rollout_entered + [_rollout_step] }}"
    _rollout_work: "{{ _rollout_plan.steps[_rollout_step] }}"
  run_once: true
  when: _rollout_plan.steps[_rollout_step].run
