---
DOCUMENTATION:
  name: _way_back
  short_description: The task files that put a failed service back on its old code
  description: [Private to the collection's roles. It may change in any release.]
