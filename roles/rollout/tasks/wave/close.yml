---
- name: Insist that no service failed in {{ _rollout_course.wave.name }}
  ansible.builtin.assert:
    that: _rollout_course.wave | rollout.cinder._wave_problem | length == 0
    fail_msg: "{{ _rollout_course.wave | rollout.cinder._wave_problem }}"
    quiet: true
  run_once: true
