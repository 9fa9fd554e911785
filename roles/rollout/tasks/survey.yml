---
- name: Look at the cloud
  ansible.builtin.import_tasks: look.yml

- name: Plan what is left
  ansible.builtin.import_tasks: plan.yml
