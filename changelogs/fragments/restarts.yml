---
bugfixes:
  - The diversion of a service's queues ends within 15 s of its host's death. A run that loses it takes it again, and
    warns.
  - A stop of over 40 s no longer loses a request from a queue that other services share.
  - A frozen ``cinder-volume`` is thawed, and its job finishes, even if the database fails or the task is killed.
  - A reload of HAProxy no longer undoes a drain.
  - When a service fails to start, the run shows the cause, from the journal and from the service's log files,
    including those in Kolla's ``kolla_logs`` volume.
  - A full disk on a host gives an error that names the file and the remedy, and leaves no unfinished file.
