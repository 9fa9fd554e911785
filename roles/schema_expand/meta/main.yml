---
galaxy_info:
  author: The rollout.cinder maintainers
  description: Finishes the old release's online migrations, then expands Cinder's schema and the add-on's
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
