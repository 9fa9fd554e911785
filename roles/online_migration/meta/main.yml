---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Runs Cinder's online migrations and the add-on's until none is left
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
