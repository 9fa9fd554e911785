---
major_changes:
  - The first wave is a canary of one service of each kind. Later waves leave at least half of every duty, rounded up,
    and have at most ``rollout_wave_size`` hosts. The cloud is surveyed between waves, and a process that has ended since
    it was proven stops the run.
  - The rollback playbook also works after a finished upgrade, unless that raised an RPC or object version, brought a
    data migration, or removed the add-on. The plan and the report say whether there is a point of no return, and why.
minor_changes:
  - "``rollout_deadline`` and ``rollout_max_waves`` pause a run between waves, with the new outcome ``paused``."
  - A run that takes the lock replaces the last report at once, with the new outcome ``interrupted``.
breaking_changes:
  - A roll takes longer. Three hosts go one at a time, and before a point of no return the canaries run for
    ``rollout_soak`` seconds, 60 by default. Allow for that in the window; ``--check`` lists the waves.
  - The rollback playbook no longer refuses every finished upgrade. A job that runs it after any failure of its own
    should first look at ``outcome`` in ``report.json``.
