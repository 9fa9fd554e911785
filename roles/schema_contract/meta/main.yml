---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Drops the add-on's columns and tables, when it is being removed
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
