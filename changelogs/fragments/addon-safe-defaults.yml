---
bugfixes:
  - >-
    Add-on: a backup whose volume was reset or unset under it, or that was itself reset to ``error``, ends ``error``
    and never ``available``. A restore whose volume was taken away leaves it ``error``.
  - >-
    Add-on: a backup service keeps its heartbeat while it writes to slow posix, NFS or GlusterFS storage, and the
    scheduler uses a silent service when there is no other.
  - >-
    Add-on: a volume driver sees the real status during a backup. The NFS driver could merge a snapshot under a server
    that was being live-migrated, which lost the guest's writes.
  - >-
    Add-on: Nova always reads ``backing-up`` during a backup, so it refuses a rebuild before it destroys the guest.
  - >-
    Add-on: what a backup holds follows from the device that it really reads. A volume that is read itself is locked.
  - >-
    Add-on: an attachment can be deleted, and a move that has begun can end, while a backup locks the volume.
  - >-
    Add-on: a leftover attachment no longer changes the status in which a backup leaves its volume.
  - >-
    Add-on: removing a volume from its group during a backup gets 400, and no longer leaves the group ``updating``.
  - >-
    Add-on: a backup keeps its claim through a failover, and through an old client's reset of a failed extend.
  - >-
    Add-on: with ``backup_use_same_host`` a backup waits no longer than ``backup_service_wait``. A backup that was
    queued through a restart waits for the driver. While the gate is shut, ``migration_status`` refuses no backup.
  - >-
    Add-on: resetting a backup no longer moves it to another host, and a volume's id may be given in upper case.
security_fixes:
  - >-
    Add-on: a refusal comes after Cinder's policy, and a backup's id is shown only to those who can see that backup.
  - >-
    Add-on: the policy for setting and unsetting ``backup_status`` defaults to the site's rule for
    ``volume_extension:volume_admin_actions:reset_status``. To upgrade: if you have narrowed that rule and every
    administrator should still set the field, give ``volume_extension:volume_admin_actions:reset_backup_status`` the
    rule ``rule:admin_api``.
breaking_changes:
  - >-
    Add-on: ``cinder-backup-status db drop`` refuses without ``--services-are-stock``, because it cannot see an API that
    still has the add-on, and that API would fail every request. To upgrade: add the option where you run the command
    yourself. The playbooks need no change.
