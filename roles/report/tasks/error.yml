---
- name: Keep the error
  ansible.builtin.set_fact:
    _report_error: >-
      {{ ('' if ansible_failed_task.run_once else inventory_hostname ~ ': ')
         ~ ansible_failed_result.msg | default(ansible_failed_task.name ~ ' failed.') }}
  when: ansible_failed_result is defined
