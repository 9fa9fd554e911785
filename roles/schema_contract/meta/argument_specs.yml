---
# `make docs` writes this file.
argument_specs:
  main:
    short_description: Drops the add-on's columns and tables, when it is being removed
    description:
      - Drops the add-on's columns and tables, when it is being removed.
      - It also takes the other variables of the role rollout.cinder.rollout.
    options:
      rollout_cloud:
        type: str
        description: The cloud's name in clouds.yaml, with an administrator's credentials.
          Unset, the OS_* variables are used.
      rollout_clouds_file:
        type: path
        description: A clouds.yaml outside the usual places.
      rollout_release:
        type: raw
        description: The release to reach, as 29, 29.0.0, 2026.2 or Hibiscus. Unset,
          the running one is kept.
      rollout_addon_state:
        type: str
        default: present
        description: Whether Cinder should have the backup_status add-on afterwards.
          One of present, absent.
      rollout_hold:
        type: bool
        default: false
        description: Stop before the step unpin, where a rollback is possible on every
          upgrade.
      rollout_report_dir:
        type: path
        default: rollout-report
        description: Where on the controller report.json, report.html and status.json
          go.
      rollout_drain_timeout:
        type: int
        default: 3600
        description: Seconds to wait for a service's jobs. One that is still busy
          then is left running, for a later run.
