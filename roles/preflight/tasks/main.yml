---
- name: Check and plan, and stop every host if one fails
  any_errors_fatal: true
  become: true
  block:
    - name: Check and plan
      ansible.builtin.import_tasks: work.yml
  always:
    - name: Leave nothing behind
      ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: leave}
