---
DOCUMENTATION:
  name: _after_waiting
  short_description: The course, once a wave has waited for its hosts' jobs
  description: [Private to the collection's roles. It may change in any release.]
