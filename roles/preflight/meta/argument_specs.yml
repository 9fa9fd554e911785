---
# `make docs` writes this file.
argument_specs:
  main:
    short_description: Surveys the cloud, runs every check and prints the plan
    description:
      - Surveys the cloud, runs every check and prints the plan. Changes nothing.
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
      rollout_allow_downtime:
        type: bool
        default: false
        description: Allow a jump from one SLURP release to the next, for which all
          of Cinder stops.
      rollout_allow_untested_release:
        type: bool
        default: false
        description: Allow a release newer than the supported ones.
      rollout_layout:
        type: str
        description: How Cinder is installed on the hosts. Unset, it is detected.
          One of venv, packages, containers, custom.
      rollout_preset:
        type: str
        description: Whose names and paths the other variables default to. Unset,
          it is detected. One of debian, ubuntu, rdo, kolla, openstack-ansible.
