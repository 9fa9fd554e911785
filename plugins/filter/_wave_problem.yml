---
DOCUMENTATION:
  name: _wave_problem
  short_description: Why no further wave may begin
  description: [Private to the collection's roles. It may change in any release.]
