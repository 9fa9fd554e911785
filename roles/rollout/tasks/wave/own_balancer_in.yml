---
- name: Have the operator's tasks put back the APIs that serve
  when:
    - inventory_hostname in _rollout_course.wave.hooks
    - inventory_hostname in _rollout_course.wave | rollout.cinder._fit_apis(_rollout_results)
  block:
    - name: Run rollout_balancer_restore_tasks
      ansible.builtin.include_tasks: "{{ _rollout_host.settings.balancer_restore_tasks }}"

    - name: Record that the API is back
      rollout.cinder._record_drain:
        host: "{{ _rollout_host }}"
        mark: "{{ _rollout_course.wave.hooks[inventory_hostname] }}"
        is_out: false
