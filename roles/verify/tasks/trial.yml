---
# A trial outside a wave. Nothing is put back.
- name: Try {{ ('the running code' if _rollout_part.trial.is_old_code else 'every API and every duty again') ~ ' with real work' }}
  rollout.cinder._trial:
    host: "{{ _rollout_host }}"
    trial: "{{ _rollout_part.trial }}"
  when: inventory_hostname in _rollout_part.trial.apis
  register: _rollout_result  # noqa: var-naming[no-role-prefix] (the role rollout reads it)

- name: Insist that the trial passed
  rollout.cinder._explain_trial:
    host: "{{ _rollout_host }}"
    trial: "{{ _rollout_part.trial }}"
    verdicts: "{{ _rollout_verdicts }}"
    fails: true
  when: inventory_hostname == _rollout_part.trial.apis[0] or inventory_hostname in _rollout_verdicts | rollout.cinder._witnesses
  vars:
    _rollout_verdicts: "{{ _rollout_results | rollout.cinder._verdicts }}"
