---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Surveys the cloud, runs every check and prints the plan. Changes nothing
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
