---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Lifts the pins, refreshes stale version caps and opens the gate. Before a point of no return it lets the canaries soak, and tries them again
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
