---
# `make docs` writes this file.
argument_specs:
  main:
    short_description: Creates and deletes a canary volume through the API
    description:
      - Creates and deletes a canary volume through the API.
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
      rollout_canary_volume_type:
        type: list
        elements: str
        default: []
        description: The volume types that the trial may use, by name or id. Unset,
          it finds an unencrypted one for each backend.
      rollout_trial_project:
        type: str
        description: The project in which the trial works, by name or id. Unset, it
          is that of rollout_cloud.
