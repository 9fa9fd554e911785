---
- name: Survey the Cinder hosts and the load balancers
  rollout.cinder._on_host:
    do: survey
    cinder: "{{ _rollout_cinder_part if inventory_hostname in _rollout_context.cinder_hosts else none }}"
    balancer: "{{ _rollout_balancer_part if inventory_hostname in _rollout_context.balancer_hosts else none }}"
  vars:
    _rollout_cinder_part:
      dump_dir: "{{ _rollout_own.dump_dir }}"
      with_database: "{{ inventory_hostname == _rollout_context.cinder_hosts[0] }}"
    _rollout_balancer_part:
      socket_path: "{{ _rollout_own.haproxy_socket }}"
      backends: "{{ _rollout_own.haproxy_backends }}"
  ignore_errors: "{{ _rollout_tolerant | default(false) }}"
  register: _rollout_survey
