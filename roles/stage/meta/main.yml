---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Installs the target release and the add-on beside the running code, and checks them. Restarts nothing
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
