---
- name: Take the lock
  rollout.cinder._lock:
    host: "{{ _rollout_first }}"
    dead_run: "{{ _rollout_plan.dead_run }}"
  delegate_to: "{{ _rollout_fleet.first }}"
  run_once: true
  register: _rollout_lock

- name: Leave a report for the case that this run is cut short
  rollout.cinder._interim_report:
    course: "{{ _rollout_course }}"
    plan: "{{ _rollout_plan }}"
    directory: "{{ _rollout_first.settings.report_dir }}"
  run_once: true

- name: Survey again, now that no other run can change the cloud
  ansible.builtin.import_tasks: survey.yml

- name: Go on
  ansible.builtin.import_tasks: next.yml
