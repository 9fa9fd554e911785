---
# Galera aborts whatever is open on a table at the instant of its ALTER.
- name: Get ready to change the volumes table
  rollout.cinder._alter:
    host: "{{ _rollout_first }}"
    verb: "{{ _rollout_part.verb }}"
    tries: "{{ _rollout_alter.tries | default(0) }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
  register: _rollout_clock

- name: Change it while requests wait
  block:
    - name: Have HAProxy's requests for the APIs wait
      rollout.cinder._pause_apis:
        host: "{{ _rollout_host }}"
        paused: true
      when: inventory_hostname in _rollout_course.start.balancers
      register: _rollout_result

    - name: Change the volumes table once no job writes
      rollout.cinder._alter:
        host: "{{ _rollout_first }}"
        verb: "{{ _rollout_part.verb }}"
        tries: "{{ _rollout_alter.tries | default(0) }}"
        pauses: "{{ hostvars | rollout.cinder._of_each_host(_rollout_course.start.balancers, '_rollout_result') }}"
        offset: "{{ _rollout_clock.offset }}"
      delegate_to: "{{ _rollout_fleet.first }}"
      run_once: true
      register: _rollout_alter
  always:
    - name: Let the requests go on
      rollout.cinder._pause_apis:
        host: "{{ _rollout_host }}"
        paused: false
      when: inventory_hostname in _rollout_course.start.balancers

- name: Try again if there was no quiet moment
  ansible.builtin.include_tasks: paused_alter.yml
  when: _rollout_alter.tries > 0
