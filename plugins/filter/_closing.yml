---
DOCUMENTATION:
  name: _closing
  short_description: The task files that end a wave
  description: [Private to the collection's roles. It may change in any release.]
