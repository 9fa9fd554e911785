---
breaking_changes:
  - >-
    ``backup_status_repair`` and the repair playbook no longer take a silent or removed backup service, or the absence of
    a backup in flight, for proof that a job is dead. A busy service is silent too, and a backup that was reset goes on
    copying, so freeing the volume could leave a backup that restores to wrong data. Such jobs are now reported as
    ``host_silent``, ``host_removed`` or ``job_unknown``.
    To upgrade: once you know that a job is gone, run the command that its finding prints, or give the module
    ``abandon``, ``abandon_hosts`` or ``abandon_volumes``.
  - >-
    ``backup_status`` and ``openstack volume backup status set`` and ``unset`` refuse to change ``backing-up``,
    ``restoring-backup`` or ``error_restoring``, since a job may be running or the data may be partial.
    To upgrade: where you mean to change these, add ``force: true`` or ``--force``.
minor_changes:
  - >-
    ``backup_status_repair`` has the options ``abandon_hosts`` and ``abandon_volumes``, and each finding that needs your
    word has the ``command`` that gives it.
bugfixes:
  - The day-2 modules recognise a backup that was requested with its volume's id in upper case.
  - The day-2 modules compute every age by the cloud's clock, not the controller's.
  - The repair playbook finds ``clouds.yaml``, and a relative ``rollout_clouds_file``, from the working directory.
  - Preflight no longer calls a service down, or tells you to repair it, while its process is running and has jobs.
