---
DOCUMENTATION:
  name: _put_back
  short_description: The orders that return failed services to their old code
  description: [Private to the collection's roles. It may change in any release.]
