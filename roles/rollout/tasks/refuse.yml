---
- name: Insist that every check passed
  ansible.builtin.fail:
    msg: "{{ _rollout_plan.refusal }}"
  run_once: true
  when: _rollout_plan.refusal | length > 0
