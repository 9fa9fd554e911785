---
DOCUMENTATION:
  name: _opening
  short_description: A wave's task files, up to its restart
  description: [Private to the collection's roles. It may change in any release.]
