---
- name: Roll the waves
  ansible.builtin.include_tasks: wave.yml
  loop: "{{ _rollout_rolling }}"
  loop_control:
    loop_var: _rollout_planned_wave
    label: "{{ _rollout_planned_wave.title }}"

- name: Insist that no service was left busy
  ansible.builtin.fail:
    msg: "{{ _rollout_waves | rollout.cinder._trouble }}"
  run_once: true
  when: _rollout_waves | rollout.cinder._trouble | length > 0
