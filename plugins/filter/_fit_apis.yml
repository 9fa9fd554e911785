---
DOCUMENTATION:
  name: _fit_apis
  short_description: The hosts whose APIs may have requests again
  description: [Private to the collection's roles. It may change in any release.]
