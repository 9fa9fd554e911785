---
DOCUMENTATION:
  name: _after_restart
  short_description: The course, with what a wave's hosts answered
  description: [Private to the collection's roles. It may change in any release.]
