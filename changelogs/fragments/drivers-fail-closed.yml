---
minor_changes:
  - >-
    ``stage`` names each function of the target that the add-on relies on and has not been tested with, and goes on. The
    report has them as ``untested_code``, and ``cinder-backup-status fit`` as ``untested``.
  - The manual has a table of Cinder's volume drivers, with what each allows during a backup (``docs/drivers.md``).
bugfixes:
  - >-
    The add-on allowed an attach before the backup's copy on drivers that make no copy or copy the live volume, such as
    Ceph over iSCSI and subclasses that override ``get_backup_device``. It now holds the volume there, and wherever
    Cinder's code for the copy differs from the tested releases.
  - >-
    An extend during a backup ended in ``error_extending`` on arrays that cannot extend a volume with a snapshot or a
    young clone. It is now refused with 400, as on stock Cinder. Over a temporary snapshot it is allowed only on Ceph
    and ZFS; ``docs/drivers.md`` has each driver.
