---
- name: >-
    {{ 'Drain, restart and prove ' ~ _rollout_course.wave.name ~ ': ' ~ _rollout_course.wave.title
       if _rollout_wave_part.way == 'forward' else 'Restart what failed on its old code' }}
  rollout.cinder._restart:
    host: "{{ _rollout_host }}"
    wave: "{{ _rollout_course.wave }}"
    way: "{{ _rollout_wave_part.way }}"
    code: "{{ _rollout_plan['code' if _rollout_wave_part.way == 'forward' else 'origin'][inventory_hostname] }}"
  when: inventory_hostname in _rollout_wave_part.hosts and inventory_hostname not in _rollout_course.wave.busy_hosts
  register: _rollout_result

- name: Record what became of each service
  ansible.builtin.set_fact:
    _rollout_course: >-
      {{ _rollout_course
         | rollout.cinder._after_restart(_rollout_course.wave, _rollout_results, _rollout_wave_part.way, _rollout_plan.roster) }}
  run_once: true
