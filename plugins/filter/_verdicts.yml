---
DOCUMENTATION:
  name: _verdicts
  short_description: How each host's part of a trial went
  description: [Private to the collection's roles. It may change in any release.]
