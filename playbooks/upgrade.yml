---
- name: Upgrade Cinder
  hosts: "{{ groups | default({}) | rollout.cinder._play_hosts(hostvars.localhost | default({})) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  vars:
    _rollout_playbook: upgrade
  tasks:
    - name: Take the steps
      block:
        - name: Check and plan
          ansible.builtin.import_role: {name: rollout.cinder.preflight}
          tags: [preflight]
        - name: Stage the target
          ansible.builtin.import_role: {name: rollout.cinder.stage}
          tags: [stage]
        - name: Dump and pin
          ansible.builtin.import_role: {name: rollout.cinder.pin}
          tags: [pin]
        - name: Expand the schema
          ansible.builtin.import_role: {name: rollout.cinder.schema_expand}
          tags: [schema_expand]
        - name: Restart in waves
          ansible.builtin.import_role: {name: rollout.cinder.rolling_restart}
          tags: [rolling_restart]
        - name: Unpin
          ansible.builtin.import_role: {name: rollout.cinder.unpin}
          tags: [unpin]
        - name: Migrate the data
          ansible.builtin.import_role: {name: rollout.cinder.online_migration}
          tags: [online_migration]
        - name: Contract the schema
          ansible.builtin.import_role: {name: rollout.cinder.schema_contract}
          tags: [schema_contract]
        - name: Verify
          ansible.builtin.import_role: {name: rollout.cinder.verify}
          tags: [verify]
      rescue:
        - name: Keep the error for the report
          ansible.builtin.import_role: {name: rollout.cinder.report, tasks_from: error}
          tags: [always]
    - name: Report
      ansible.builtin.import_role: {name: rollout.cinder.report}
      tags: [always, report]
