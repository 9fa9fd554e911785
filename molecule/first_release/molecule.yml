---
# What version 1.0.0 of this collection stored is read, rolled back and finished by today's code.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --prestaged yes
scenario:
  test_sequence: [create, verify, destroy]
