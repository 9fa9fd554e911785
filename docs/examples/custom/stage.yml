---
- name: Start an environment beside the running one
  ansible.builtin.command:
    argv: [uv, venv, --clear, --relocatable, --python=/usr/bin/python3, "{{ cinder_location }}.partial"]
  changed_when: true

- name: Install the release in it
  ansible.builtin.command:
    argv:
      - uv
      - pip
      - install
      - --python={{ cinder_location }}.partial
      - --compile-bytecode
      - --no-index
      - --find-links=/srv/wheels
      - --requirements=/srv/wheels/constraints-{{ cinder_release }}.txt
  changed_when: true

- name: Move it into place, now that it is whole
  ansible.builtin.command:
    argv: [mv, --no-target-directory, "{{ cinder_location }}.partial", "{{ cinder_location }}"]
  changed_when: true
