---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Surveys the cloud, and prints what the roles before it did and what is left
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
