---
- name: Have the operator's tool stage the release
  ansible.builtin.include_tasks: layouts/custom/deliver.yml
  vars:
    _rollout_delivering: {step: stage, code: "{{ _rollout_code }}"}
