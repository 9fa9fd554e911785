---
# The commonest setbacks, quickly: a full disk, a service that does not start, and a killed controller.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --prestaged yes --hosts 2
scenario:
  test_sequence: [create, verify, destroy]
