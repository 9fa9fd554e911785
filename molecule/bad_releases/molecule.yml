---
# Releases that are broken, each in another service and another way.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --prestaged yes --hosts 2
scenario:
  test_sequence: [create, verify, destroy]
