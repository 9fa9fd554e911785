---
minor_changes:
  - The new check ``dump`` makes a dump without rows, so that ``--check`` and ``stage`` find a dump that would fail.
bugfixes:
  - The dump connects as Cinder does. It follows ``read_default_file``, ``read_default_group`` and
    ``connection_parameters``, takes ``localhost`` for TCP, and brings its certificates into a database container.
  - The dump works on MySQL with GTIDs for an account that has only Cinder's grants, and loads back there.
security_fixes:
  - "The dump verifies the database's certificate whenever Cinder does. MariaDB's dump program then verifies the name
    too. To upgrade: if the check ``dump`` fails on the name, add it to the certificate, or install MySQL's
    ``mysqldump``, or take your own dump and set ``rollout_dump=false``."
