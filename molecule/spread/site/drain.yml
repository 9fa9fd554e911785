---
- name: Set this API to maint in each load balancer
  ansible.builtin.script: >-
    {{ rollout_balancer_drain_tasks | dirname }}/steer.sh {{ hostvars[item].rollout_haproxy_socket }} {{ api_address }} maint
  vars:
    api_address: "{{ hostvars[inventory_hostname].ansible_host }}"
  delegate_to: "{{ item }}"
  loop: "{{ groups.loadbalancer }}"
