---
- name: Begin the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin_step}
  vars: {_rollout_step: unpin}

- name: Create and delete a canary volume, while the way back is open
  rollout.cinder._canary:
    settings: "{{ _rollout_own }}"
    expect_addon: "{{ _rollout_plan.steps.verify.addon }}"
  run_once: true
  when: _rollout_work.canary

- name: Lift the pins
  rollout.cinder._on_host:
    do: unpin
    marks: "{{ _rollout_work.marks }}"
  run_once: true
  when: _rollout_work.lift

- name: Have the services read the version caps again
  rollout.cinder._on_host:
    do: refresh
    services: "{{ _rollout_work.signal[inventory_hostname] }}"
  when: inventory_hostname in _rollout_work.signal
  register: _unpin_refresh

- name: Plan a restart for any service that the signal silenced
  ansible.builtin.include_role: {name: rollout.cinder.rollout, tasks_from: survey}
  when: _rollout_work.signal | map('extract', hostvars, ['_unpin_refresh', 'silent']) | flatten | length > 0

- name: Restart what a signal cannot refresh
  ansible.builtin.include_role: {name: rollout.cinder.rollout, tasks_from: waves}
  vars:
    _rollout_rolling: "{{ _rollout_plan.steps.unpin.waves }}"
  when: _rollout_plan.steps.unpin.waves | length > 0

- name: Open the gate
  rollout.cinder._on_host:
    do: addon
    args: [gate, open]
  run_once: true
  when: _rollout_work.open_gate
