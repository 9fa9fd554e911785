---
# An earlier role, or a task of the operator's that failed, may have left these.
- name: Start afresh
  ansible.builtin.set_fact:
    _rollout_fleet: {}
    _rollout_plan: {}
    _rollout_lock: {}
    _rollout_error: null
    ansible_failed_result: null
  run_once: true

- name: Check the command line and the inventory
  rollout.cinder._begin:
    playbook: "{{ _rollout_request.playbook | default(omit) }}"
    role: "{{ _rollout_request.role | default(omit) }}"
    earlier: "{{ _rollout_course if _rollout_course.start is defined else none }}"
  run_once: true
  register: _rollout_course

# A playbook that imports ours may be run with tags that choose none of the steps.
- name: Describe the hosts
  when: _rollout_course.start.steps | length > 0
  block:
    - name: Read each host's variables, and detect how Cinder is installed
      rollout.cinder._introduce:
        run_id: "{{ _rollout_course.start.run.id }}"
        is_cinder: "{{ inventory_hostname in _rollout_course.start.kinds }}"
        address: "{{ ansible_host | default(inventory_hostname) }}"
      when: inventory_hostname in _rollout_course.start.kinds or inventory_hostname in _rollout_course.start.balancers
      register: _rollout_result

    - name: Apply the layouts and presets
      rollout.cinder._describe_fleet:
        start: "{{ _rollout_course.start }}"
        introductions: "{{ hostvars | rollout.cinder._of_each_host(ansible_play_hosts_all, '_rollout_result') }}"
      run_once: true
      register: _rollout_fleet
