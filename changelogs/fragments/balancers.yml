---
minor_changes:
  - An API is drained and stopped only while enough others really serve in each of HAProxy's backends. A server with
    weight 0, one that is going down, and one that answers 500 to a request with a token do not count.
  - On Galera, Cinder may write to every node.
bugfixes:
  - After Ctrl-C, a cancel or the loss of the controller, a healthy API is back in HAProxy within 15 s.
    HAProxy's host needs ``flock``, from util-linux.
  - A restart of HAProxy no longer fails the run.
  - On Galera, HAProxy's requests wait for the few seconds of the add-on's ``ALTER``, which no longer aborts them.
