---
- name: Put the APIs that serve back in HAProxy
  rollout.cinder._on_host:
    do: haproxy
    state: restored
    servers: "{{ _rollout_fit_apis | select('in', _rollout_wave.servers) | map('extract', _rollout_wave.servers) }}"
    socket_path: "{{ _rollout_own.haproxy_socket }}"
    backends: "{{ _rollout_own.haproxy_backends }}"
    timeout: "{{ _rollout_own.start_timeout }}"
  when: inventory_hostname in _rollout_context.balancer_hosts and _rollout_wave.servers | length > 0

- name: Have the operator's tasks put them back
  ansible.builtin.include_tasks: hook_restore.yml
  when: inventory_hostname in _rollout_wave.hooks and inventory_hostname in _rollout_fit_apis
