---
- name: Roll the last upgrade back
  hosts: "{{ groups | default({}) | rollout.cinder._play_hosts(hostvars.localhost | default({})) }}"
  gather_facts: false
  # Whatever ansible.cfg says: a wave needs every host to take each task before any takes the next.
  strategy: ansible.builtin.linear
  tasks:
    # The tags are here for --list-tags. The next task reads them, and loads only the steps that have work.
    - name: Take only the steps that the tags name
      ansible.builtin.debug:
        msg: "{{ ansible_run_tags | join(', ') }}"
      run_once: true
      tags: [never, preflight, pin, rolling_restart, unpin, online_migration, schema_contract, verify, report]

    - name: Survey, plan, take the steps and report
      ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: run}
      vars:
        _rollout_request: {playbook: rollback}
      tags: [always]
