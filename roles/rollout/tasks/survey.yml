---
- name: Survey the Cinder hosts and the load balancers
  rollout.cinder._survey:
    host: "{{ _rollout_host }}"
  when: inventory_hostname in _rollout_fleet.hosts
  register: _rollout_survey

- name: Check the cloud, and plan what is left
  rollout.cinder._plan:
    host: "{{ _rollout_first }}"
    start: "{{ _rollout_course.start }}"
    fleet: "{{ _rollout_fleet }}"
    surveys: "{{ hostvars | rollout.cinder._of_each_host(_rollout_fleet.hosts, '_rollout_survey') }}"
    restarts: "{{ _rollout_course.restarts }}"
    previous: "{{ _rollout_plan or none }}"
  delegate_to: "{{ _rollout_fleet.first | default(omit) }}"
  run_once: true
  register: _rollout_plan
