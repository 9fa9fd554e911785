---
- name: Begin
  ansible.builtin.import_tasks: begin.yml

- name: Try the API
  rollout.cinder._api_check:
    settings: "{{ _rollout_own }}"
  run_once: true
  register: _rollout_api

- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Try the add-on, if the target is already there
  ansible.builtin.include_tasks: fit.yml
  when: _rollout_plan.can_check_fit

- name: Keep the first plan for the report
  ansible.builtin.set_fact:
    _rollout_first_plan: "{{ _rollout_first_plan | default(_rollout_plan) }}"
  run_once: true
