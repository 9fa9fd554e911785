---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Releases the lock, writes the report and names the next command
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
