---
- name: Leave the load balancer alone
  ansible.builtin.debug:
    msg: HAProxy's own check puts the API back.
