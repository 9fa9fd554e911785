---
DOCUMENTATION:
  name: _of_each_host
  short_description: One variable's value on each host
  description: [Private to the collection's roles. It may change in any release.]
