---
DOCUMENTATION:
  name: _advance
  short_description: A run's course, with what comes next
  description: [Private to the collection's roles. It may change in any release.]
