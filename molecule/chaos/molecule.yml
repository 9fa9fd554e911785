---
# One fault in each of 30 rolls. docs/testing.md says how to replay one.
ansible:
  env:
    LAB_OPTIONS: --from 28 --to 29 --prestaged yes
scenario:
  test_sequence: [create, verify, destroy]
