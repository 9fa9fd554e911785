---
- name: Say why the run cannot go on
  ansible.builtin.fail:
    msg: "{{ _rollout_course.refusal }}"
  run_once: true
