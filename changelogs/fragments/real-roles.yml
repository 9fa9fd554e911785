---
minor_changes:
  - >-
    Each step's role works in a play of your own, alone or with others, in any order of hosts and with your tasks between
    them. It has an argument spec and an example, and releases the lock and its helpers when it ends.
  - >-
    A run prints only the tasks that apply, and counts its waves. ``--check`` is short, and ends with the plan. The tasks'
    names have changed, and ``--list-tasks`` no longer shows those of the steps, which are loaded as the plan needs them.
bugfixes:
  - A variable of a play or a role whose value differs by host, such as ``rollout_api_url``, had the first host's value everywhere.
  - A service that failed is put back on its old code even if another host of its wave was lost.
