---
- name: Survey, and report on what the roles before did
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: run}
  vars:
    _rollout_request: {role: report}
