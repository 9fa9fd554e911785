---
# From one SLURP release to the next, by stop and start. One host installs with pip, the default.
ansible:
  env:
    LAB_OPTIONS: --from 26 --to 28
scenario:
  test_sequence: [create, verify, destroy]
