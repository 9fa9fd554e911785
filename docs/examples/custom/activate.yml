---
- name: Point the units' link at the environment
  ansible.builtin.file:
    path: /opt/cinder/current
    src: "{{ cinder_location }}"
    state: link
    follow: false
