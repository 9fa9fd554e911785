---
# The rest comes from the layout that has the store rollout_custom_store.
own_tool: true
requires: [custom_stage_tasks, custom_activate_tasks]
target_variable: custom_target
target_remedy: Set rollout_custom_target.
