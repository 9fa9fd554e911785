---
- name: Have the services read the version caps again
  rollout.cinder._refresh_caps:
    host: "{{ _rollout_host }}"
    orders: "{{ _rollout_plan.steps.unpin.signal[inventory_hostname] }}"
  when: inventory_hostname in _rollout_plan.steps.unpin.signal
  register: _rollout_result  # noqa: var-naming[no-role-prefix] (the role rollout reads it)
