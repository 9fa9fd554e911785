---
- name: Install the release in a new virtual environment
  rollout.cinder._on_host:
    do: venv_stage
    location: "{{ _rollout_code.location }}"
    requirement: "{{ _rollout_context.release.requirement }}"
    installer: "{{ _rollout_own.venv_installer }}"
    constraints: >-
      {{ omit if _rollout_own.venv_constraints == 'none' else _rollout_own.venv_constraints
         | replace('{release}', _rollout_context.release.major) | replace('{series}', _rollout_context.release.series) }}
    find_links: "{{ _rollout_own.venv_find_links }}"
    packages: "{{ _rollout_own.venv_packages }}"
