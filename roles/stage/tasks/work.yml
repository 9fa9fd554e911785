---
- name: Begin the step
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin_step}
  vars: {_rollout_step: stage}

- name: Stage the release
  ansible.builtin.include_role:
    name: rollout.cinder.rollout
    tasks_from: layouts/{{ _rollout_own.layout }}/stage.yml
  when: inventory_hostname in _rollout_work.release_hosts

- name: Stage the add-on
  rollout.cinder._on_host:
    do: addon_stage
    build: "{{ _rollout_code.addon }}"
    location: "{{ _rollout_code.location }}"
  when: inventory_hostname in _rollout_work.addon_hosts

- name: Survey what was staged
  ansible.builtin.include_role: {name: rollout.cinder.rollout, tasks_from: survey}
  when: _rollout_work.release_hosts | length > 0

- name: Try the add-on
  ansible.builtin.include_role: {name: rollout.cinder.rollout, tasks_from: fit}
  when: _rollout_plan.can_check_fit

- name: Refuse a target that will not do
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: refuse}

- name: Run the target's upgrade check
  rollout.cinder._on_host:
    do: manage
    task: "{{ 'early_upgrade_check' if _rollout_plan.steps.schema_expand.revisions else 'upgrade_check' }}"
    location: "{{ _rollout_code.location }}"
  run_once: true
  when: _rollout_work.upgrade_check

- name: Record that the target was checked
  rollout.cinder._on_host:
    do: mark
    then_mark: "{{ _rollout_work.marks }}"
  run_once: true
  when: _rollout_work.fit or _rollout_work.upgrade_check
