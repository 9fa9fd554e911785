---
- name: Release the lock, which otherwise lapses within a minute
  rollout.cinder._on_host:
    do: lock
    state: "{{ 'released' if _rollout_lock | default(none) and inventory_hostname == _rollout_context.cinder_hosts[0] else 'left' }}"
  failed_when: false
  when: _rollout_surveyed | default(false) and inventory_hostname in _rollout_context.cinder_hosts and not ansible_check_mode

# The operator's own tasks may come next, so another step must look again.
- name: Forget the lock and the survey
  ansible.builtin.set_fact:
    _rollout_lock: null
    _rollout_surveyed: false
  run_once: true
