---
- name: Try the new processes with real work
  rollout.cinder._trial:
    host: "{{ _rollout_host }}"
    trial: "{{ _rollout_course.wave.trial }}"
  when: inventory_hostname in _rollout_wave_part.hosts or inventory_hostname == _rollout_course.wave.trial.runner
  register: _rollout_result

- name: Record how the trial went
  ansible.builtin.set_fact:
    _rollout_course: "{{ _rollout_course | rollout.cinder._after_trial(_rollout_course.wave, _rollout_results, _rollout_plan.roster) }}"
  run_once: true
