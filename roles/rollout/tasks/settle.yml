---
- name: Wait until no job runs on the host
  rollout.cinder._on_host:
    do: restart
    only_wait: true
    services: "{{ _rollout_wave.hosts[inventory_hostname] }}"
    expect: "{{ _rollout_code }}"
    give_up: "{{ _rollout_own.give_up }}"
    drain_timeout: "{{ _rollout_own.drain_timeout }}"
    start_timeout: "{{ _rollout_own.start_timeout }}"
  when: _rollout_wave.activate.get(inventory_hostname) == 'in place'
  register: _rollout_settled

- name: Leave the busy hosts as they are
  ansible.builtin.set_fact:
    _rollout_wave: "{{ _rollout_wave | rollout.cinder._without(_rollout_busy | map(attribute='hosts') | map('list') | flatten) }}"
    _rollout_waves: "{{ _rollout_waves + _rollout_busy }}"
  vars:
    _rollout_busy: "{{ _rollout_wave.hosts | list | rollout.cinder._wave_results(hostvars, ['_rollout_settled']) }}"
  run_once: true
