---
major_changes:
  - After each wave the new processes must do real work. Each API reads and writes before it gets users, each backend
    creates, snapshots and deletes a volume, and each zone's backup service backs one up and restores it. A failure puts
    the canary back on its old code, and shows its logs.
minor_changes:
  - "``rollout_trial_project`` and ``rollout_trial_skip`` say where the trial works."
  - "``rollout_canary_volume_type`` takes several types. Unset, a type is found for each backend."
breaking_changes:
  - The run now uses every backend and every zone's backup service, and needs a little quota for that. Run ``--tags stage``
    the day before, which tries the same on the old code. Name what must be left alone in ``rollout_trial_skip``.
  - A comma in ``rollout_canary_volume_type`` now separates types. Give a name that has a comma as a list of one.
