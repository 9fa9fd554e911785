---
# From one SLURP release to the next, by stop and start, installed with pip.
ansible:
  env:
    LAB_OPTIONS: --from 26 --to 28
scenario:
  test_sequence: [create, verify, destroy]
