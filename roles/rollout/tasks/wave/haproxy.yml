---
- name: "{{ 'Take the APIs out of HAProxy' if _rollout_wave_part.way == 'forward' else 'Put the APIs that serve back in HAProxy' }}"
  rollout.cinder._haproxy:
    host: "{{ _rollout_host }}"
    wave: "{{ _rollout_course.wave }}"
    way: "{{ _rollout_wave_part.way }}"
    fit: "{{ _rollout_course.wave | rollout.cinder._fit_apis(_rollout_results) }}"
  when: inventory_hostname in _rollout_course.start.balancers
