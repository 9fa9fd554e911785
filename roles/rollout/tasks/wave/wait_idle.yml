---
- name: Wait until no job runs on the hosts whose code is replaced in place
  rollout.cinder._wait_idle:
    host: "{{ _rollout_host }}"
    orders: "{{ _rollout_course.wave.hosts[inventory_hostname] }}"
    code: "{{ _rollout_plan.code[inventory_hostname] }}"
    wait_until: "{{ _rollout_course.wave.wait_until }}"
  when: inventory_hostname in _rollout_wave_part.hosts
  register: _rollout_result

- name: Leave out any host that stayed busy
  ansible.builtin.set_fact:
    _rollout_course: "{{ _rollout_course | rollout.cinder._after_waiting(_rollout_course.wave, _rollout_results) }}"
    _rollout_result: {}
  run_once: true
