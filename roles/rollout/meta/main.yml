---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Holds the public variables, the layouts, and the survey, lock, waves and report that the steps share
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
