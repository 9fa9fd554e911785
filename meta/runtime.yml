---
requires_ansible: ">=2.19.0"

action_groups:
  openstack:
    - backup_status
    - backup_status_info
    - backup_status_repair

plugin_routing:
  modules:
    _addon: {action_plugin: rollout.cinder._on_host}
    _addon_activate: {action_plugin: rollout.cinder._on_host}
    _addon_fit: {action_plugin: rollout.cinder._on_host}
    _addon_stage: {action_plugin: rollout.cinder._on_host}
    _containers_activate: {action_plugin: rollout.cinder._on_host}
    _containers_stage: {action_plugin: rollout.cinder._on_host}
    _custom_check: {action_plugin: rollout.cinder._on_host}
    _detect: {action_plugin: rollout.cinder._on_host}
    _dump: {action_plugin: rollout.cinder._on_host}
    _haproxy: {action_plugin: rollout.cinder._on_host}
    _lock: {action_plugin: rollout.cinder._on_host}
    _manage: {action_plugin: rollout.cinder._on_host}
    _mark: {action_plugin: rollout.cinder._on_host}
    _packages_activate: {action_plugin: rollout.cinder._on_host}
    _packages_stage: {action_plugin: rollout.cinder._on_host}
    _pin: {action_plugin: rollout.cinder._on_host}
    _refresh: {action_plugin: rollout.cinder._on_host}
    _restart: {action_plugin: rollout.cinder._on_host}
    _survey: {action_plugin: rollout.cinder._on_host}
    _venv_activate: {action_plugin: rollout.cinder._on_host}
    _venv_stage: {action_plugin: rollout.cinder._on_host}
