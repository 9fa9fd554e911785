---
DOCUMENTATION:
  name: _after_failure
  short_description: The task files that end a failed run
  description: [Private to the collection's roles. It may change in any release.]
