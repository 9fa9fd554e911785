---
DOCUMENTATION:
  name: _plan_lines
  short_description: A plan as lines of text
  description: [Private to the collection's roles. It may change in any release.]
