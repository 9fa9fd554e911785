---
- name: Check the variables' names
  rollout.cinder._check_names:

- name: Repair, and explain the findings even if a fix fails
  block:
    - name: Find what is stuck, and fix what is safe to fix
      rollout.cinder._repair:
        cloud: "{{ rollout_cloud | default(omit) }}"
        clouds_file: "{{ rollout_clouds_file | default(omit) }}"
        volumes: "{{ rollout_repair_volumes | default(omit) }}"
        min_age: "{{ rollout_repair_min_age | default(omit) }}"
        stalled_after: "{{ rollout_repair_stalled_after | default(omit) }}"
        abandon: "{{ rollout_repair_abandon | default(omit) }}"
        abandon_hosts: "{{ rollout_repair_abandon_hosts | default(omit) }}"
        abandon_volumes: "{{ rollout_repair_abandon_volumes | default(omit) }}"
        second_look_after: "{{ rollout_repair_second_look_after | default(omit) }}"
      register: repair_result

  always:
    - name: Explain the findings
      rollout.cinder._say:
        lines: ["{{ lookup('ansible.builtin.template', 'findings.txt.j2') }}"]
      when: repair_result.findings is defined
