---
# Shorthands for the task files.
_rollout_own: "{{ _rollout_context.settings[inventory_hostname] }}"
_rollout_code: "{{ _rollout_plan.code[inventory_hostname] }}"
# A dead run's lock is taken even with nothing else to do, so that it gets released.
_rollout_needs_lock: >-
  {{ not _rollout_lock | default(none) and not ansible_check_mode
     and (_rollout_plan.steps[_rollout_step].run or _rollout_plan.lock_is_abandoned) }}
