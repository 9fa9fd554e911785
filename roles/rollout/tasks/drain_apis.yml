---
- name: Drain everywhere or nowhere
  block:
    - name: Take the wave's APIs out of HAProxy
      rollout.cinder._on_host:
        do: haproxy
        state: drained
        servers: "{{ _rollout_wave.drain_servers.values() | list }}"
        socket_path: "{{ _rollout_own.haproxy_socket }}"
        backends: "{{ _rollout_own.haproxy_backends }}"
        timeout: "{{ _rollout_own.start_timeout }}"
      when: inventory_hostname in _rollout_context.balancer_hosts and _rollout_wave.drain_servers | length > 0

    - name: Have the operator's tasks take the APIs out
      ansible.builtin.include_tasks: hook_drain.yml
      when: inventory_hostname in _rollout_wave.hooks
  rescue:
    - name: Undo the drain
      ansible.builtin.import_tasks: restore_apis.yml
      vars:
        _rollout_fit_apis: "{{ _rollout_wave.alive_apis | list }}"

    - name: Stop for what failed
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result.msg | default(ansible_failed_task.name ~ ' failed.') }}"
      when: ansible_failed_result is defined
