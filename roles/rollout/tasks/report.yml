---
- name: Write the report
  rollout.cinder._report:
    request: "{{ _rollout_request }}"
    course: "{{ _rollout_course if _rollout_course.start is defined else none }}"
    plan: "{{ _rollout_plan if _rollout_plan.steps is defined else none }}"
    errors: "{{ (hostvars | rollout.cinder._of_each_host(ansible_play_hosts_all, '_rollout_error')).values() | flatten }}"
    failed: "{{ _rollout_file is defined }}"
    given_up: "{{ _rollout_fleet.hosts[_rollout_fleet.first].settings.give_up | default([]) }}"
    # Read directly, since a run that was refused for its variables reports too.
    directory: "{{ rollout_report_dir | default('rollout-report', true) }}"
  run_once: true
