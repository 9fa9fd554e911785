---
- name: Decide what comes next
  ansible.builtin.set_fact:
    _rollout_course: "{{ _rollout_course | rollout.cinder._advance(_rollout_plan, _rollout_results) }}"
  run_once: true

# One of lock, step, explain_exits, refuse, release and report. The first two end here again.
- name: "{{ _rollout_course.title }}"
  ansible.builtin.include_tasks: "{{ _rollout_course.then }}.yml"
