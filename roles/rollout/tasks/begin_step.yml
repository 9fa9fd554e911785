---
- name: Insist that the earlier steps are done
  ansible.builtin.fail:
    msg: "{{ _rollout_step }} cannot run before {{ _rollout_skipped | join(', ') }}. Run again with those tags, or with none."
  vars:
    _rollout_skipped: "{{ _rollout_plan.steps[_rollout_step].after | reject('in', _rollout_entered) }}"
  run_once: true
  when: _rollout_skipped | length > 0

- name: Begin the step {{ _rollout_step }}
  ansible.builtin.set_fact:
    _rollout_entered: "{{ _rollout_entered | combine({_rollout_step: _rollout_plan.steps[_rollout_step].todo}) }}"
    _rollout_work: "{{ _rollout_plan.steps[_rollout_step] }}"
  run_once: true
