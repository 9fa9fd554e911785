---
- name: Show Cinder's state
  hosts: "{{ groups | default({}) | rollout.cinder._play_hosts(hostvars.localhost | default({})) }}"
  gather_facts: false
  # Whatever ansible.cfg says: the survey needs every host to take each task before any takes the next.
  strategy: ansible.builtin.linear
  become: true
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Look at what can be reached
      block:
        - name: Begin
          ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: begin}
          vars:
            _rollout_request: {playbook: status}

        - name: Survey the Cinder hosts and the load balancers
          rollout.cinder._survey:
            host: "{{ _rollout_host }}"
          when: inventory_hostname in _rollout_fleet.hosts
          register: _rollout_survey

        - name: Look for stuck jobs
          rollout.cinder._repair:
            cloud: "{{ _rollout_first.settings.cloud }}"
            clouds_file: "{{ _rollout_first.settings.clouds_file }}"
          check_mode: true
          changed_when: false
          failed_when: false  # The table is wanted most when the API is down.
          delegate_to: localhost
          run_once: true
          register: _rollout_result
          vars:
            ansible_become: false
            ansible_python_interpreter: "{{ ansible_playbook_python }}"

        - name: Gather what was seen
          ansible.builtin.set_fact:
            _rollout_result:
              kinds: "{{ _rollout_course.start.kinds }}"
              fleet: "{{ _rollout_fleet }}"
              surveys: "{{ hostvars | rollout.cinder._of_each_host(_rollout_fleet.hosts, '_rollout_survey') }}"
              repair: "{{ _rollout_result }}"
          run_once: true
      rescue:
        - name: Keep the error
          ansible.builtin.set_fact:
            _rollout_error: "{{ ansible_failed_result.msg | default(none) }}"

    - name: Show the status
      rollout.cinder._status:
        seen: "{{ _rollout_result if _rollout_result.surveys is defined else none }}"
        errors: "{{ (hostvars | rollout.cinder._of_each_host(ansible_play_hosts_all, '_rollout_error')).values() | flatten }}"
        directory: "{{ rollout_report_dir | default('rollout-report', true) }}"
      run_once: true
