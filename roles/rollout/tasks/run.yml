---
# Every playbook that changes the cloud, and every step's role, is this block. _rollout_request says which it is.
- name: Take the steps, and stop every host if one fails
  any_errors_fatal: true
  become: true
  block:
    - name: Begin
      ansible.builtin.import_tasks: begin.yml

    - name: Survey, and follow the plan
      when: _rollout_course.start.steps | length > 0
      block:
        - name: Survey
          ansible.builtin.import_tasks: survey.yml

        - name: Go on
          ansible.builtin.import_tasks: next.yml
  rescue:
    - name: Keep the error for the report
      ansible.builtin.set_fact:
        _rollout_error: >-
          {{ [ansible_failed_result and ('' if ansible_failed_task.run_once else inventory_hostname ~ ': ')
              ~ ansible_failed_result.msg | default(ansible_failed_task.name ~ ' failed.'), _rollout_error]
             | select | unique | list }}

    - name: Fail first, so that the report's lines come last
      block:
        # Ansible fails the other hosts twice for a task that runs once. Without this block they would miss `always`.
        - name: Fail
          block:
            - name: Set the exit code
              ansible.builtin.fail:
                msg: The run stopped. What to do is below.
              run_once: true
      always:
        - name: Tidy up and report
          ansible.builtin.include_tasks: "{{ _rollout_file }}.yml"
          loop: "{{ _rollout_course | rollout.cinder._after_failure(_rollout_fleet.hosts is defined) }}"
          loop_control: {loop_var: _rollout_file}
