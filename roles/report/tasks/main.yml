---
- name: Find what a failed run left to do
  when: _report_errors | length > 0 and _rollout_entered | default({}) | length > 0
  block:
    - name: Survey
      ansible.builtin.include_role: {name: rollout.cinder.rollout, tasks_from: survey}
  rescue:
    - name: Report from the last survey that succeeded
      ansible.builtin.meta: noop

- name: Leave nothing behind
  ansible.builtin.import_role: {name: rollout.cinder.rollout, tasks_from: leave}

- name: Fail first, so that the report's lines come last
  block:
    - name: Set the exit code
      ansible.builtin.fail:
        msg: The run stopped. What to do is below.
      run_once: true
      when: _report_errors | length > 0
  always:
    - name: Write the report
      rollout.cinder._report:
        playbook: "{{ _rollout_playbook | default('upgrade') }}"
        directory: "{{ _report_directory }}"
        context: "{{ _rollout_context | default(none) }}"
        first_plan: "{{ _rollout_first_plan | default(none) }}"
        last_plan: "{{ _rollout_plan | default(none) }}"
        entered: "{{ _rollout_entered | default({}) }}"
        waves: "{{ _rollout_waves | default([]) }}"
        dump: "{{ inventory_hostname ~ ':' ~ _pin_dump.path if _pin_dump.path is defined else none }}"
        untested: "{{ _rollout_fit.untested | default([]) }}"
        errors: "{{ _report_errors }}"
      run_once: true
