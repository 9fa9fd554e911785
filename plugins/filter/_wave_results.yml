---
DOCUMENTATION:
  name: _wave_results
  short_description: What a wave's restarts did
  description: [Private to the collection's roles. It may change in any release.]
