---
# In the custom layout the operator's tasks stage the code or, within a wave, activate it.
- name: Have the operator's tool deliver the code
  when:
    - inventory_hostname in _rollout_plan.own_tool_hosts and inventory_hostname in _rollout_delivery.hosts
    - _rollout_wave_part is not defined or inventory_hostname not in _rollout_course.wave.busy_hosts
  vars:
    _rollout_delivery:
      step: "{{ 'activate' if _rollout_wave_part is defined else 'stage' }}"
      hosts: "{{ _rollout_wave_part.hosts | default(_rollout_plan.steps.stage.release_hosts) }}"
      code: "{{ _rollout_plan['origin' if _rollout_wave_part.way | default('') == 'back' else 'code'][inventory_hostname] }}"
  block:
    - name: Note what runs before the operator's tasks
      rollout.cinder._check_own_tool:
        host: "{{ _rollout_host }}"
        step: "{{ _rollout_delivery.step }}"
        code: "{{ _rollout_delivery.code }}"
      register: _rollout_result

    - name: Run the operator's tasks to {{ _rollout_delivery.step }}
      ansible.builtin.include_tasks: "{{ _rollout_host.settings['custom_' ~ _rollout_delivery.step ~ '_tasks'] }}"
      vars:
        cinder_location: "{{ _rollout_delivery.code.location }}"
        cinder_active_location: "{{ _rollout_result.found.active }}"
        cinder_release: "{{ _rollout_host.settings.release }}"
        cinder_units: "{{ _rollout_host.settings.layout_data.units }}"
        cinder_unpack_dir: "{{ _rollout_result.directory }}"

    - name: Check what the operator's tasks did
      rollout.cinder._check_own_tool:
        host: "{{ _rollout_host }}"
        step: "{{ _rollout_delivery.step }}"
        code: "{{ _rollout_delivery.code }}"
        found: "{{ _rollout_result.found }}"
