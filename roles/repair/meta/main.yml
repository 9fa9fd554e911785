---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Runs backup_status_repair on the controller, and prints each finding with its remedy
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
