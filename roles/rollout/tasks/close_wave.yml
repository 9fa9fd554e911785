---
- name: Record the wave
  ansible.builtin.set_fact:
    _rollout_waves: "{{ _rollout_waves + _rollout_results }}"
    _rollout_last_wave: "{{ _rollout_results }}"
  vars:
    _rollout_results: "{{ _rollout_wave.hosts | list | rollout.cinder._wave_results(hostvars) }}"
  run_once: true

- name: Put the APIs that serve back in the load balancers
  rollout.cinder._haproxy:
    state: restored
    servers: "{{ _rollout_wave.servers | rollout.cinder._serving_servers(_rollout_last_wave) }}"
    socket_path: "{{ _rollout_own.haproxy_socket }}"
    backends: "{{ _rollout_own.haproxy_backends }}"
    timeout: "{{ _rollout_own.start_timeout }}"
  when: inventory_hostname in _rollout_context.balancer_hosts and _rollout_wave.servers | length > 0

- name: Insist that every service came up
  ansible.builtin.fail:
    msg: "{{ _rollout_last_wave | rollout.cinder._trouble }}"
  run_once: true
  when: _rollout_last_wave | selectattr('has_failure') | length > 0
