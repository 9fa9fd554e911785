---
argument_specs:
  main:
    short_description: The variables of the upgrade, rollback and status playbooks
    options:
      rollout_cloud:
        type: str
        description: The cloud's name in clouds.yaml, with an administrator's credentials. Unset, the OS_* variables are used.
      rollout_clouds_file:
        type: path
        description: A clouds.yaml outside the usual places.
      rollout_release:
        type: raw
        description: The release to reach, as 29, 29.0.0, 2026.2 or Hibiscus. Unset, the running one is kept.
      rollout_addon_state:
        type: str
        choices: [present, absent]
        default: present
        description: Whether Cinder should have the backup_status add-on afterwards.
      rollout_hold:
        type: bool
        default: false
        description: Stop before the step unpin, where a rollback is possible on every upgrade.
      rollout_wave_size:
        type: raw
        default: 50%
        description: The most hosts in a wave, as a number or as a percentage of the Cinder hosts. Half of every duty keeps serving whatever this is.
      rollout_max_waves:
        type: int
        description: Pause after this many waves, with everything in service. Run again to go on.
      rollout_deadline:
        type: raw
        description: No wave begins that would not end by then. A time of day on the controller ("04:30"), or a span from the start (1800s, 90m, 2h).
      rollout_soak:
        type: int
        default: 60
        description: Seconds that the canaries must have run, without a restart, before a point of no return.
      rollout_drain_timeout:
        type: int
        default: 3600
        description: Seconds to wait for a service's jobs. One that is still busy then is left running, for a later run.
      rollout_give_up:
        type: list
        elements: str
        default: []
        description: Ids of backups, volumes or snapshots whose jobs the drain does not wait for. A restart kills them.
      rollout_start_timeout:
        type: int
        default: 120
        description: Seconds that a service has to stop, and again to prove that it serves.
      rollout_report_dir:
        type: path
        default: rollout-report
        description: Where on the controller report.json, report.html and status.json go.
      rollout_allow_downtime:
        type: bool
        default: false
        description: Allow a jump from one SLURP release to the next, for which all of Cinder stops.
      rollout_allow_untested_release:
        type: bool
        default: false
        description: Allow a release newer than the supported ones.
      rollout_dump:
        type: bool
        default: true
        description: Dump the database before its schema changes. Turn this off only if you have taken a dump yourself.
      rollout_dump_dir:
        type: str
        default: /var/backups/cinder
        description: Where the dump goes, on the first scheduler host.
      rollout_migration_pause:
        type: float
        default: 0
        description: Seconds to rest between batches of the add-on's online migration, up to 3600.
      rollout_canary_volume_type:
        type: list
        elements: str
        default: []
        description: The volume types that the trial may use, by name or id. Unset, it finds an unencrypted one for each backend.
      rollout_trial_project:
        type: str
        description: The project in which the trial works, by name or id. Unset, it is that of rollout_cloud.
      rollout_trial_skip:
        type: list
        elements: str
        default: []
        description: What the trial leaves out. Each is a backend, `snapshots:` and a backend, or a zone for its backups.
      rollout_api_group:
        type: str
        description: The API hosts' group. Unset, it is cinder_api or cinder-api.
      rollout_scheduler_group:
        type: str
        description: The scheduler hosts' group. Unset, it is cinder_scheduler or cinder-scheduler.
      rollout_volume_group:
        type: str
        description: The volume hosts' group. Unset, it is cinder_volume or cinder-volume.
      rollout_backup_group:
        type: str
        description: The backup hosts' group, which may be empty. Unset, it is cinder_backup or cinder-backup.
      rollout_haproxy_group:
        type: str
        description: The HAProxy hosts' group, which is optional. Unset, it is haproxy or loadbalancer. With none, HAProxy is left alone.
      rollout_haproxy_socket:
        type: str
        default: /run/haproxy/admin.sock
        description: HAProxy's runtime socket. It needs the admin level. Of several paths with colons between them, the first that exists is used.
      rollout_haproxy_backends:
        type: list
        elements: str
        default: [cinder_api]
        description: The HAProxy backends that hold the Cinder APIs.
      rollout_haproxy_server:
        type: str
        description: An API host's server name in those backends. Unset, it is the host's inventory name.
      rollout_api_url:
        type: str
        description: Where an API host reaches its own API. Unset, it is port 8776 of the host's address, over HTTP.
      rollout_api_ca_cert:
        type: path
        description: The CA certificate, on the controller, for an HTTPS rollout_api_url. Unset, the host's own CAs are used.
      rollout_balancer_drain_tasks:
        type: path
        description: Your task file that takes an API host out of another kind of load balancer, and waits for its requests.
      rollout_balancer_restore_tasks:
        type: path
        description: Your task file that puts an API host back in that load balancer, and waits until it gets requests.
      rollout_layout:
        type: str
        choices: [venv, packages, containers, custom]
        description: How Cinder is installed on the hosts. Unset, it is detected.
      rollout_preset:
        type: str
        choices: [debian, ubuntu, rdo, kolla, openstack-ansible]
        description: Whose names and paths the other variables default to. Unset, it is detected.
      rollout_units:
        type: dict
        default: {}
        description: Unit names that differ from the layout's, under the keys api, scheduler, volume and backup.
      rollout_user:
        type: str
        default: cinder
        description: The user that runs Cinder.
      rollout_config_args:
        type: list
        elements: str
        default: []
        description: The services' --config-file and --config-dir flags, where their command lines do not show them.
      rollout_drop_in_dir:
        type: str
        default: /etc/cinder/cinder.conf.d
        description: The configuration directory that gets the add-on's drop-in.
      rollout_addon_root:
        type: str
        default: /opt/cinder-backup-status
        description: Where the add-on's builds go on the hosts.
      rollout_venv_root:
        type: str
        default: /opt/cinder/releases
        description: The directory in which each release gets its virtual environment.
      rollout_venv_link:
        type: str
        default: /opt/cinder/current
        description: The symbolic link through which the units start the active release.
      rollout_venv_target:
        type: str
        description: The target release's virtual environment, built already or not. Unset, it is under rollout_venv_root.
      rollout_venv_python:
        type: str
        description: The Python that the new environment is made with, as a path or a command. Unset, it is the running one's.
      rollout_venv_installer:
        type: str
        choices: [pip, uv]
        default: pip
        description: What installs the release. uv must be on the hosts' PATH.
      rollout_venv_constraints:
        type: str
        default: https://releases.openstack.org/constraints/upper/{series}
        description: A constraints file or URL as the hosts see it, or none. {release} becomes 29, and {series} 2026.2.
      rollout_venv_find_links:
        type: str
        description: A directory or URL of wheels, used instead of a package index.
      rollout_venv_packages:
        type: list
        elements: str
        default: []
        description: More packages for the new environment, or other versions or sources for those that are carried over from the running one.
      rollout_package_version:
        type: str
        description: The target's exact package version. Unset, it is the repository's candidate for rollout_release.
      rollout_package_root:
        type: str
        default: /var/lib/rollout-cinder/packages
        description: Where the hosts keep the staged packages, and those that a rollback needs.
      rollout_image_tag:
        type: str
        description: The tag of the target release's images.
      rollout_container_engine:
        type: str
        choices: [docker, podman]
        description: What runs the containers. Unset, it is read from the units.
      rollout_containers:
        type: dict
        default: {}
        description: The containers' names, where the units do not show them, under the keys api, scheduler, volume and backup.
      rollout_database_container:
        type: str
        description: A container on the first scheduler host that has mysqldump, if the host itself has none.
      rollout_custom_stage_tasks:
        type: path
        description: Your task file that puts the target release beside the running one.
      rollout_custom_activate_tasks:
        type: path
        description: Your task file that makes a host's next start use a given copy of the code.
      rollout_custom_store:
        type: str
        choices: [directories, packages, images]
        default: directories
        description: How the hosts of the custom layout keep their code.
      rollout_custom_target:
        type: str
        description: The directory, package version or image tag that your tasks deliver.
