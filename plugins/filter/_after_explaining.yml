---
DOCUMENTATION:
  name: _after_explaining
  short_description: The course, with the logs of what failed a trial
  description: [Private to the collection's roles. It may change in any release.]
