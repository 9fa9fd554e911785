---
- name: Have the operator's tasks take the APIs out of their load balancer
  when: inventory_hostname in _rollout_course.wave.hooks
  block:
    - name: Record that the API is out, so that a later run puts it back
      rollout.cinder._record_drain:
        host: "{{ _rollout_host }}"
        mark: "{{ _rollout_course.wave.hooks[inventory_hostname] }}"
        is_out: true

    - name: Run rollout_balancer_drain_tasks
      ansible.builtin.include_tasks: "{{ _rollout_host.settings.balancer_drain_tasks }}"
