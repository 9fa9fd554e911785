---
- name: "Begin {{ _rollout_part.wave.name ~ ': ' ~ _rollout_part.wave.title }}"
  ansible.builtin.set_fact:
    _rollout_course: "{{ _rollout_course | combine({'wave': _rollout_part.wave}) }}"
    _rollout_result: {}
  run_once: true

- name: Restart, and whatever happens put back in service what serves
  block:
    # Those that apply of wait_idle, activate, haproxy, own_balancer_out, restart and trial.
    - name: Load the work of {{ _rollout_part.wave.name }}
      ansible.builtin.include_tasks: wave/{{ _rollout_wave_part.file }}.yml
      loop: "{{ _rollout_course.wave | rollout.cinder._opening }}"
      loop_control:
        loop_var: _rollout_wave_part
        label: "{{ _rollout_wave_part.file | basename }}"
  always:
    # Those that apply of explain, put_back, haproxy, own_balancer_in and end_trial, and then close.
    - name: Load the end of {{ _rollout_part.wave.name }}
      ansible.builtin.include_tasks: wave/{{ _rollout_wave_part.file }}.yml
      loop: "{{ _rollout_course.wave | rollout.cinder._closing(_rollout_results) }}"
      loop_control:
        loop_var: _rollout_wave_part
        label: "{{ _rollout_wave_part.file }}"
