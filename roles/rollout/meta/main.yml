---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Holds the public variables, the survey, the waves and the layouts. The step roles import its tasks
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
