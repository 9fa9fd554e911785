---
- name: Survey, unless an earlier step has
  ansible.builtin.include_tasks: first_survey.yml
  when: not _rollout_surveyed | default(false)

- name: Refuse before taking the lock
  ansible.builtin.import_tasks: refuse.yml

- name: Lock
  ansible.builtin.include_tasks: lock.yml
  when: _rollout_needs_lock
