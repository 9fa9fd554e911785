---
# The whole upgrade in a play of the operator's own, with a role for each step and other tasks between them.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26
scenario:
  test_sequence: [create, verify, destroy]
