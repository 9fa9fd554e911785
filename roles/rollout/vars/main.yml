---
# Shorthands for the task files.
_rollout_own: "{{ _rollout_context.settings[inventory_hostname] }}"
_rollout_code: "{{ _rollout_plan.code[inventory_hostname] }}"
