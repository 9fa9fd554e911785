---
# `make docs` writes this file.
argument_specs:
  main:
    short_description: Runs Cinder's online migrations and the add-on's until none
      is left
    description:
      - Runs Cinder's online migrations and the add-on's until none is left.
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
      rollout_migration_pause:
        type: float
        default: 0
        description: Seconds to rest between batches of the add-on's online migration,
          up to 3600.
