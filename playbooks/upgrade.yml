---
- name: Upgrade Cinder
  hosts: "{{ groups | default({}) | rollout.cinder._play_hosts(hostvars.localhost | default({})) }}"
  gather_facts: false
  become: true
  # Whatever ansible.cfg says: a wave needs every host to take each task before any takes the next.
  strategy: ansible.builtin.linear
  any_errors_fatal: true
  vars:
    _rollout_playbook: upgrade
  tasks:
    - name: Take the steps
      block:
        - name: Check the command line
          ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: command_line}
          vars:
            _rollout_tags: [preflight, stage, pin, schema_expand, rolling_restart, unpin, online_migration, schema_contract, verify, report]
          tags: [always]
        - name: Check and plan
          ansible.builtin.import_role: {name: rollout.cinder.preflight, tasks_from: work}
          tags: [preflight]
        - name: Stage the target
          ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: step}
          vars: {_rollout_step: stage}
          tags: [stage]
        - name: Dump and pin
          ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: step}
          vars: {_rollout_step: pin}
          tags: [pin]
        - name: Expand the schema
          ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: step}
          vars: {_rollout_step: schema_expand}
          tags: [schema_expand]
        - name: Restart in waves
          ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: step}
          vars: {_rollout_step: rolling_restart}
          tags: [rolling_restart]
        - name: Unpin
          ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: step}
          vars: {_rollout_step: unpin}
          tags: [unpin]
        - name: Migrate the data
          ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: step}
          vars: {_rollout_step: online_migration}
          tags: [online_migration]
        - name: Contract the schema
          ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: step}
          vars: {_rollout_step: schema_contract}
          tags: [schema_contract]
        - name: Verify
          ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: step}
          vars: {_rollout_step: verify}
          tags: [verify]
      rescue:
        - name: Keep the error for the report
          ansible.builtin.import_role: {name: rollout.cinder.report, tasks_from: error}
          tags: [always]
    - name: Report
      ansible.builtin.import_role: {name: rollout.cinder.report}
      tags: [always, report]
