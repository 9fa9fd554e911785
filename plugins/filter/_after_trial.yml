---
DOCUMENTATION:
  name: _after_trial
  short_description: The course, with how the trial went
  description: [Private to the collection's roles. It may change in any release.]
