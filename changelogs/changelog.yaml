---
ancestor: null
releases:
  0.1.0:
    release_date: "2027-01-02"
    changes:
      release_summary: The first release.
  1.0.0:
    release_date: "2027-01-02"
    changes:
      release_summary: >-
        The first stable release. From here on, the public interface changes only as ``docs/compatibility.md`` allows.
        Playbooks written for 0.1.0 keep working.
      major_changes:
        - Cinder may be installed from distribution packages, in containers, or by your own tool, as well as in virtual
          environments. The layout is detected, and there are presets for Debian, Ubuntu, RDO, Kolla-Ansible and
          OpenStack-Ansible.
      minor_changes:
        - The upgrade is faster. All kinds of service share the same waves, and a busy one no longer holds up the rest.
        - With the add-on, ``backup_status_info`` and ``openstack volume backup status list`` list across projects
          many times faster, through the new ``GET /v3/os-backup-status``.
        - An API is drained in every HAProxy backend that leads to it. Other load balancers are driven by
          ``rollout_balancer_drain_tasks`` and ``rollout_balancer_restore_tasks``.
        - A run writes the settings that make the add-on permanent for Kolla-Ansible and OpenStack-Ansible.
        - An API that serves TLS can be proven against a private CA, with ``rollout_api_ca_cert``.
        - The add-on's ``migrate`` and ``fold`` commands take ``--max-seconds``.
        - The preflight check ``paths`` is now part of the check ``layout``.
        - The collection has metadata for execution environments.
        - The manual has a runbook.
      bugfixes:
        - A uWSGI worker that respawned between activation and its API's restart could not start.
        - A request that reached a service while it was stopping could be dropped. It now waits in its queue.
        - A ``clouds.yaml`` that cannot be parsed is an error. It used to be passed over.
        - A ``rollout_migration_pause`` of over an hour is refused at the start, not after the point of no return.
        - The repair playbook refuses a misspelt ``rollout_*`` variable, as the others do.
