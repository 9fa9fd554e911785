---
- name: Record that the API is out, so that a later run puts it back
  rollout.cinder._on_host:
    do: mark
    then_mark: "{{ {_rollout_wave.hooks[inventory_hostname]: true} }}"

- name: Run rollout_balancer_drain_tasks
  ansible.builtin.include_tasks: "{{ _rollout_own.balancer_drain_tasks }}"
