---
- name: Plan
  ansible.builtin.set_fact:
    _rollout_plan: "{{ _rollout_context | rollout.cinder._plan(hostvars, _rollout_api.api, _rollout_fit.misfits | default(none)) }}"
  run_once: true
