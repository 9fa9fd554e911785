---
# `make docs` writes this file.
argument_specs:
  main:
    short_description: Drains, restarts and tries the services, a canary first and
      then in waves
    description:
      - Drains, restarts and tries the services, a canary first and then in waves.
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
      rollout_wave_size:
        type: raw
        default: 50%
        description: The most hosts in a wave, as a number or as a percentage of the
          Cinder hosts. Half of every duty keeps serving whatever this is.
      rollout_max_waves:
        type: int
        description: Pause after this many waves, with everything in service. Run
          again to go on.
      rollout_deadline:
        type: raw
        description: No wave begins that would not end by then. A time of day on the
          controller ("04:30"), or a span from the start (1800s, 90m, 2h).
      rollout_drain_timeout:
        type: int
        default: 3600
        description: Seconds to wait for a service's jobs. One that is still busy
          then is left running, for a later run.
      rollout_give_up:
        type: list
        elements: str
        default: []
        description: Ids of backups, volumes or snapshots whose jobs the drain does
          not wait for. A restart kills them.
      rollout_start_timeout:
        type: int
        default: 120
        description: Seconds that a service has to stop, and again to prove that it
          serves.
      rollout_balancer_drain_tasks:
        type: path
        description: Your task file that takes an API host out of another kind of
          load balancer, and waits for its requests.
      rollout_balancer_restore_tasks:
        type: path
        description: Your task file that puts an API host back in that load balancer,
          and waits until it gets requests.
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
