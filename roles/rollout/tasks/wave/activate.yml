---
- name: Make the next start run the {{ 'planned code' if _rollout_wave_part.way == 'forward' else 'old code again' }}
  rollout.cinder._activate:
    host: "{{ _rollout_host }}"
    code: "{{ _rollout_plan['code' if _rollout_wave_part.way == 'forward' else 'origin'][inventory_hostname] }}"
  when:
    - inventory_hostname in _rollout_wave_part.hosts and inventory_hostname not in _rollout_plan.own_tool_hosts
    - inventory_hostname not in _rollout_course.wave.busy_hosts
  register: _rollout_result
