---
DOCUMENTATION:
  name: _without
  short_description: A wave without some hosts
  description: [Private to the collection's roles. It may change in any release.]
