---
- name: Read the logs of the services that failed the trial
  rollout.cinder._explain_trial:
    host: "{{ _rollout_host }}"
    trial: "{{ _rollout_course.wave.trial }}"
    verdicts: "{{ _rollout_course.wave.verdicts }}"
    fails: false
  when: inventory_hostname in _rollout_wave_part.hosts
  register: _rollout_result

- name: Keep them for the report
  ansible.builtin.set_fact:
    _rollout_course: "{{ _rollout_course | rollout.cinder._after_explaining(_rollout_course.wave, _rollout_results) }}"
  run_once: true
