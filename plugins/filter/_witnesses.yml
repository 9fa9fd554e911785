---
DOCUMENTATION:
  name: _witnesses
  short_description: The hosts that know why a trial failed
  description: [Private to the collection's roles. It may change in any release.]
