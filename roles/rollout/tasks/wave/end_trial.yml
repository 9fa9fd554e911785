---
- name: "{{ 'Record which processes are proven' if _rollout_course.wave.proofs else 'Remove what the trial has left' }}"
  rollout.cinder._end_trial:
    host: "{{ _rollout_first }}"
    wave: "{{ _rollout_course.wave }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
