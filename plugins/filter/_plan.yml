---
DOCUMENTATION:
  name: _plan
  short_description: The plan, from the survey and the goal
  description: [Private to the collection's roles. It may change in any release.]
