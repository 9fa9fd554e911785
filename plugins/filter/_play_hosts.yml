---
DOCUMENTATION:
  name: _play_hosts
  short_description: The hosts that a playbook runs on
  description: [Private to the collection's roles. It may change in any release.]
