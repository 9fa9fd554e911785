---
requires_ansible: ">=2.19.0"

action_groups:
  openstack:
    - backup_status
    - backup_status_info
    - backup_status_repair

plugin_routing:
  action:
    _addon: {redirect: rollout.cinder._on_host}
    _addon_fit: {redirect: rollout.cinder._on_host}
    _addon_stage: {redirect: rollout.cinder._on_host}
    _containers_activate: {redirect: rollout.cinder._on_host}
    _containers_stage: {redirect: rollout.cinder._on_host}
    _custom_check: {redirect: rollout.cinder._on_host}
    _detect: {redirect: rollout.cinder._on_host}
    _dump: {redirect: rollout.cinder._on_host}
    _haproxy: {redirect: rollout.cinder._on_host}
    _lock: {redirect: rollout.cinder._on_host}
    _manage: {redirect: rollout.cinder._on_host}
    _mark: {redirect: rollout.cinder._on_host}
    _packages_activate: {redirect: rollout.cinder._on_host}
    _packages_stage: {redirect: rollout.cinder._on_host}
    _pin: {redirect: rollout.cinder._on_host}
    _refresh: {redirect: rollout.cinder._on_host}
    _restart: {redirect: rollout.cinder._on_host}
    _survey: {redirect: rollout.cinder._on_host}
    _unpin: {redirect: rollout.cinder._on_host}
    _venv_activate: {redirect: rollout.cinder._on_host}
    _venv_stage: {redirect: rollout.cinder._on_host}
