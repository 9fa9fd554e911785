---
- name: Survey the Cinder hosts
  rollout.cinder._survey:
    dump_dir: "{{ _rollout_own.dump_dir }}"
    with_database: "{{ inventory_hostname == _rollout_context.cinder_hosts[0] }}"
  when: inventory_hostname in _rollout_context.cinder_hosts
  register: _rollout_survey

- name: Survey the load balancers
  rollout.cinder._haproxy:
    state: surveyed
    socket_path: "{{ _rollout_own.haproxy_socket }}"
    backends: "{{ _rollout_own.haproxy_backends }}"
  when: inventory_hostname in _rollout_context.balancer_hosts
  register: _rollout_balancer
