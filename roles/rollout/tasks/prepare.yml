---
- name: Survey, unless an earlier step has
  ansible.builtin.include_tasks: first_survey.yml
  when: _rollout_plan is not defined

- name: Refuse before taking the lock
  ansible.builtin.import_tasks: refuse.yml

- name: Lock
  ansible.builtin.include_tasks: lock.yml
  when: _rollout_needs_lock
