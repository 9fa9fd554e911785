---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Tries a canary volume, then lifts the pins, refreshes stale version caps and opens the gate. This is the point of no return
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
