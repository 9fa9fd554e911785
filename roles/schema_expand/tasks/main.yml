---
- name: Take the step in a play of the operator's own
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: alone}
  vars: {_rollout_step: schema_expand}
