---
# Every step starts here, so that each is safe to run alone with --tags.
# It is one task because even a skipped one costs a process for each host.
- name: Survey and lock, unless an earlier step has
  ansible.builtin.include_tasks: prepare.yml
  when: _rollout_plan is not defined or _rollout_plan.refusal | length > 0 or _rollout_needs_lock
