---
- name: Have the operator's tool choose the code that services start with
  ansible.builtin.include_tasks: layouts/custom/deliver.yml
  vars:
    _rollout_delivering: {step: activate, code: "{{ _rollout_activating }}"}
