---
- name: Record the wave
  ansible.builtin.set_fact:
    _rollout_waves: "{{ _rollout_waves + _rollout_results }}"
    _rollout_last_wave: "{{ _rollout_results }}"
  vars:
    _rollout_results: >-
      {{ _rollout_wave.hosts | list | rollout.cinder._wave_results(hostvars, ['_rollout_restart', '_rollout_put_back']) }}
  run_once: true

- name: Put the APIs that were proven back in the load balancers
  ansible.builtin.import_tasks: restore_apis.yml
  vars:
    _rollout_fit_apis: "{{ _rollout_last_wave | rollout.cinder._proven_apis }}"

- name: Insist that every service came up
  ansible.builtin.fail:
    msg: "{{ _rollout_last_wave | rollout.cinder._trouble }}"
  run_once: true
  when: _rollout_last_wave | selectattr('has_failure') | length > 0
