---
# include_role would copy the whole chain of includes for each host, which costs seconds.
- name: Load the work of {{ _rollout_course.step }}
  ansible.builtin.include_tasks: "{{ role_path | dirname }}/{{ _rollout_part.role }}/tasks/{{ _rollout_part.file }}.yml"
  loop: "{{ _rollout_course.parts }}"
  loop_control:
    loop_var: _rollout_part
    label: "{{ _rollout_part.wave.name | default(_rollout_part.file) }}"

- name: Go on
  ansible.builtin.import_tasks: next.yml
