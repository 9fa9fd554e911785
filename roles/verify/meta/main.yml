---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Creates and deletes a canary volume through the API
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
