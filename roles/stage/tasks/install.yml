---
- name: Install the new code beside the running code
  rollout.cinder._stage:
    host: "{{ _rollout_host }}"
    survey: "{{ _rollout_survey.cinder }}"
    code: "{{ _rollout_plan.code[inventory_hostname] }}"
    release: "{{ inventory_hostname in _rollout_plan.steps.stage.release_hosts and inventory_hostname not in _rollout_plan.own_tool_hosts }}"
    addon: "{{ inventory_hostname in _rollout_plan.steps.stage.addon_hosts }}"
  when: inventory_hostname in _rollout_plan.code
