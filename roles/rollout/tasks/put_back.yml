---
- name: Activate the old code
  ansible.builtin.include_tasks: layouts/{{ _rollout_own.layout }}/activate.yml
  vars:
    _rollout_activating: "{{ _rollout_plan.origin[inventory_hostname] }}"

- name: Restart on the old code
  rollout.cinder._on_host:
    do: restart
    services: >-
      {{ _rollout_wave.hosts[inventory_hostname]
         | rollout.cinder._put_back(_rollout_restart.events, _rollout_wave.activate.get(inventory_hostname) == 'in place') }}
    expect: "{{ _rollout_plan.origin[inventory_hostname] }}"
    give_up: "{{ _rollout_own.give_up }}"
    drain_timeout: "{{ _rollout_own.drain_timeout }}"
    start_timeout: "{{ _rollout_own.start_timeout }}"
  register: _rollout_put_back
