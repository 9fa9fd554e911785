---
breaking_changes:
  - >-
    An empty ``rollout_hold``, any other empty switch, and an empty ``rollout_addon_state`` are refused, where they meant
    the default. So are an ``-e`` that is not ``name=value``, such as ``-e "rollout_hold: true"``, a ``--tags`` that the
    playbook lacks, and a misspelt ``--skip-tags``. To upgrade: give the variable a value or remove it, and correct the option.
  - >-
    The status playbook fails while a service is down. To upgrade: expect that from monitoring, also for the seconds of
    a restart.
bugfixes:
  - >-
    The command printed after an error is the one that was run. It lacked ``--check``, ``--tags`` and the connection
    options, so pasting it after a refused dry run began the real upgrade. It no longer copies values out of a file of
    variables. After ``--tags stage``, the commands printed are the runbook's next ones.
  - >-
    The status playbook prints its table when a host cannot be reached, and always replaces ``status.json``, which has
    the new keys ``time``, ``down``, ``errors`` and ``unproven``.
  - A step's role in a play of your own stops on every host at an error, and releases the lock.
  - The playbooks work whatever strategy ``ansible.cfg`` names. A role refuses a play with another strategy, or with ``serial``.
  - >-
    The manual and ``rollout-cinder.yml`` said that ``kolla-ansible upgrade`` leaves Cinder alone. It restarts all of Cinder
    at once, and loses running backups. Always give it ``--skip-tags cinder``.
