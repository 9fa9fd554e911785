---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Drains, restarts and tries the services, a canary first and then in waves
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
