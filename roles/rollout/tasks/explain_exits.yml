---
- name: Read the logs of the processes that have ended since they were proven
  rollout.cinder._explain_exits:
    host: "{{ _rollout_host }}"
    kinds: "{{ _rollout_plan.exits[inventory_hostname] }}"
    restarts: "{{ _rollout_course.restarts }}"
  when: inventory_hostname in _rollout_plan.exits
  register: _rollout_result

- name: Say why the run cannot go on
  ansible.builtin.fail:
    msg: "{{ ([_rollout_course.refusal] + _rollout_results.values() | map(attribute='logs', default=[]) | flatten) | join('\n') }}"
  run_once: true
