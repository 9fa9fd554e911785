---
- name: Upgrade Cinder
  ansible.builtin.import_playbook: rollout.cinder.upgrade
