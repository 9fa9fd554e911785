---
- name: Load the work of {{ _rollout_course.step }}
  ansible.builtin.include_role:
    name: rollout.cinder.{{ _rollout_part.role }}
    tasks_from: "{{ _rollout_part.file }}"
  loop: "{{ _rollout_course.parts }}"
  loop_control:
    loop_var: _rollout_part
    label: "{{ _rollout_part.wave.name | default(_rollout_part.file) }}"

- name: Go on
  ansible.builtin.import_tasks: next.yml
