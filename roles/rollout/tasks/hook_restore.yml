---
- name: Run rollout_balancer_restore_tasks
  ansible.builtin.include_tasks: "{{ _rollout_own.balancer_restore_tasks }}"

- name: Record that the API is back
  rollout.cinder._on_host:
    do: mark
    then_mark: "{{ {_rollout_wave.hooks[inventory_hostname]: none} }}"
