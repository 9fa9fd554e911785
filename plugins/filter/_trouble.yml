---
DOCUMENTATION:
  name: _trouble
  short_description: Why a roll cannot be called finished
  description: [Private to the collection's roles. It may change in any release.]
