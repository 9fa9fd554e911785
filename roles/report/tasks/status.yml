---
- name: Look at what can be reached
  vars:
    _rollout_tolerant: true
  block:
    - name: Check the command line
      ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: command_line}
      vars: {_rollout_tags: []}

    - name: Begin
      ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin}

    - name: Look at the cloud
      ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: look}

    - name: Look for stuck jobs
      rollout.cinder._repair:
        cloud: "{{ _rollout_own.cloud }}"
        clouds_file: "{{ _rollout_own.clouds_file }}"
      check_mode: true
      changed_when: false
      failed_when: false  # The table is wanted most when the API is down.
      delegate_to: localhost
      run_once: true
      register: _report_repair
      vars:
        ansible_become: false
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
  rescue:
    - name: Keep the error
      ansible.builtin.import_tasks: error.yml

- name: Show the status
  rollout.cinder._status:
    repair: "{{ _report_repair | default(none) }}"
    errors: "{{ _report_errors }}"
    directory: "{{ _report_directory }}"
  run_once: true
