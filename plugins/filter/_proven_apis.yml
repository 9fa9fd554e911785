---
DOCUMENTATION:
  name: _proven_apis
  short_description: Those of a wave's APIs that serve
  description: [Private to the collection's roles. It may change in any release.]
