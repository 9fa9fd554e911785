---
- name: Leave no lock or helper behind
  rollout.cinder._release:
    host: "{{ _rollout_host }}"
  when: inventory_hostname in _rollout_course.start.kinds

- name: Report
  ansible.builtin.import_tasks: report.yml
