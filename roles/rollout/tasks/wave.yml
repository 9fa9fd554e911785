---
- name: Activate
  ansible.builtin.include_tasks: layouts/{{ _rollout_own.layout }}/activate.yml
  vars:
    _rollout_activating: "{{ _rollout_code }}"
  when: inventory_hostname in _rollout_wave.activate

- name: Take the wave's APIs out of the load balancers
  rollout.cinder._haproxy:
    state: drained
    servers: "{{ _rollout_wave.drain_servers }}"
    socket_path: "{{ _rollout_own.haproxy_socket }}"
    backends: "{{ _rollout_own.haproxy_backends }}"
    timeout: "{{ _rollout_own.start_timeout }}"
  when: inventory_hostname in _rollout_context.balancer_hosts and _rollout_wave.drain_servers | length > 0

- name: Restart, and whatever happens put back in service what serves
  block:
    - name: Drain, restart and prove {{ _rollout_wave.title }}
      rollout.cinder._restart:
        services: "{{ _rollout_wave.hosts[inventory_hostname] }}"
        expect: "{{ _rollout_code }}"
        give_up: "{{ _rollout_own.give_up }}"
        drain_timeout: "{{ _rollout_own.drain_timeout }}"
        start_timeout: "{{ _rollout_own.start_timeout }}"
      when: inventory_hostname in _rollout_wave.hosts
      register: _rollout_restart

    - name: Put back on its old code any service that failed
      ansible.builtin.include_tasks: put_back.yml
      when: _rollout_plan.can_put_back and _rollout_restart.has_failure | default(false)
  always:
    - name: Close the wave
      ansible.builtin.import_tasks: close_wave.yml
