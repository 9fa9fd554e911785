---
- name: Survey, check and show the plan
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: run}
  vars:
    _rollout_request: {role: preflight}
