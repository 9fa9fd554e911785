---
- name: Take the step
  ansible.builtin.include_role:
    name: rollout.cinder.{{ step }}

- name: Look for a helper's socket
  ansible.builtin.stat:
    path: /run/rollout-cinder
  when: inventory_hostname in groups.cinder_scheduler
  register: sockets
  failed_when: sockets.stat.exists

- name: Look for the lock
  ansible.builtin.command:
    argv: [mysql, cinder, --batch, --execute, SELECT name FROM rollout_cinder_marks]
  when: inventory_hostname == "infra"
  register: marks
  changed_when: false
  failed_when: "'lock' in marks.stdout_lines or (marks.rc != 0 and 'exist' not in marks.stderr)"
