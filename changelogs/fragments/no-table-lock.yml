---
minor_changes:
  - Just before each stop, a scheduler's, volume service's or backup service's stand-ins must answer. If too few do,
    the run says whom it waits for, and stops at ``rollout_start_timeout`` with that service untouched.
  - A backup service that starts on stock code, or without a cordon, passes over its start-up clean-up, and logs one
    ``Problem cleaning incomplete backup operations`` for that. If you alert on errors in that log, expect it.
bugfixes:
  - The ``backups`` table is no longer locked. A burst of backup requests during a restart could fill every API's threads.
  - Requests on a queue that a stopping service shares are passed to a stand-in at once, and no longer after ten seconds.
  - A cordon and a unit's override end by themselves when the run dies, and a run that fails lifts every cordon.
    A backup service that failed to start is no longer left disabled.
  - Stock schedulers send no new backups to a backup service that is being drained.
  - Where services share one ``host`` or ``backend_host``, a peer's answer no longer proves a restarted process, and
    its start no longer fails the peers' jobs.
  - A service is no longer blamed for its silence while RabbitMQ is down or has an alarm.
