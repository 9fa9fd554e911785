---
- name: Put what failed back on its old code
  block:
    - name: Load the way back
      ansible.builtin.include_tasks: wave/{{ _rollout_file }}.yml
      loop: "{{ _rollout_course.wave | rollout.cinder._way_back }}"
      loop_control: {loop_var: _rollout_file}
  rescue:
    # The APIs that serve must still go back in their load balancers. The wave's last task stops the run.
    - name: Keep the error of the way back
      ansible.builtin.set_fact:
        _rollout_error: "{{ ansible_failed_result and inventory_hostname ~ ': ' ~ ansible_failed_result.msg | default('failed') }}"
