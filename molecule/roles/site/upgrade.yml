---
# The load balancer comes first and the first scheduler host last, and the controller takes no part.
- name: Upgrade Cinder in the site's own way
  hosts: all:localhost
  order: reverse_sorted
  gather_facts: false
  vars:
    rollout_api_url: http://{{ ansible_host }}:8776/
  tasks:
    - name: Take each step, and then do something else
      ansible.builtin.include_tasks: step.yml
      loop: "{{ steps | default(every_step) }}"
      loop_control: {loop_var: step}
      vars:
        every_step:
          - preflight
          - stage
          - pin
          - schema_expand
          - rolling_restart
          - unpin
          - online_migration
          - schema_contract
          - verify
          - report
