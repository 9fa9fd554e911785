---
- name: Take the step, and stop every host if one fails
  any_errors_fatal: true
  become: true
  block:
    - name: Take the step
      ansible.builtin.import_tasks: step.yml
  always:
    - name: Leave nothing behind
      ansible.builtin.import_tasks: leave.yml
