---
- name: Build the release's environment beside the running one
  ansible.builtin.command:
    argv: [uv, venv, --allow-existing, --python, /usr/bin/python3, "{{ cinder_location }}"]
    creates: "{{ cinder_location }}/pyvenv.cfg"

- name: Install the release in it
  ansible.builtin.command:
    argv:
      - uv
      - pip
      - install
      - --python={{ cinder_location }}
      - --compile-bytecode
      - --no-index
      - --find-links=/srv/wheels
      - --requirements=/srv/wheels/constraints-{{ cinder_release }}.txt
  register: installed
  changed_when: "'Installed' in installed.stderr"
