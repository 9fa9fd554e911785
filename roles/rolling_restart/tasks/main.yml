---
# Other steps restart services too, so the waves are in the role rollout: see its tasks/wave.yml.
- name: Survey, take the step if it has work, and leave nothing behind
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: run}
  vars:
    _rollout_request: {role: rolling_restart}
