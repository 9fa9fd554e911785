---
# `make docs` writes this file.
argument_specs:
  main:
    short_description: Installs the target release and the add-on beside the running
      code, and checks them
    description:
      - Installs the target release and the add-on beside the running code, and checks
        them. Restarts nothing.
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
      rollout_venv_target:
        type: str
        description: The target release's virtual environment, built already or not.
          Unset, it is under rollout_venv_root.
      rollout_package_version:
        type: str
        description: The target's exact package version. Unset, it is the repository's
          candidate for rollout_release.
      rollout_image_tag:
        type: str
        description: The tag of the target release's images.
      rollout_custom_target:
        type: str
        description: The directory, package version or image tag that your tasks deliver.
      rollout_addon_root:
        type: str
        default: /opt/cinder-backup-status
        description: Where the add-on's builds go on the hosts.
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
      rollout_trial_skip:
        type: list
        elements: str
        default: []
        description: What the trial leaves out. Each is a backend, `snapshots:` and
          a backend, or a zone for its backups.
