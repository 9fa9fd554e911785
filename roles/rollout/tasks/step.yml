---
# Every step starts here, so that each is safe to run alone with --tags.
# It is one task because even a skipped one costs a process for each host.
- name: Survey and lock, unless an earlier step has
  ansible.builtin.include_tasks: prepare.yml
  when: not _rollout_surveyed | default(false) or _rollout_plan.refusal | length > 0 or _rollout_needs_lock

- name: Do the work of {{ _rollout_step }}
  ansible.builtin.include_role:
    name: rollout.cinder.{{ _rollout_step }}
    tasks_from: work
  when: _rollout_plan.steps[_rollout_step].run
