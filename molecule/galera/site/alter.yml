---
# The playbooks' own ALTER, again and again, without the minutes of a rollout between each two.
- name: Add and drop the add-on's schema
  hosts: cinder_api:haproxy
  gather_facts: false
  become: true
  any_errors_fatal: true
  vars:
    _rollout_request: {role: schema_expand}
  tasks:
    - name: Begin
      ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin}

    - name: Take the lock
      rollout.cinder._lock:
        host: "{{ _rollout_first }}"
        dead_run: null
      delegate_to: "{{ _rollout_fleet.first }}"
      run_once: true
      register: _rollout_lock

    - name: Change the schema
      ansible.builtin.include_role: {name: rollout.cinder.rollout, tasks_from: paused_alter}
      loop: "{{ [{'verb': 'sync'}, {'verb': 'drop'}] * rounds | int }}"
      loop_control: {loop_var: _rollout_part}

    - name: Release the lock
      rollout.cinder._release:
        host: "{{ _rollout_host }}"
      when: inventory_hostname in _rollout_course.start.kinds
