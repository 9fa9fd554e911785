---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Dumps the database, records the starting point, and pins the RPC and object versions
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
