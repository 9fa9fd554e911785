---
# A made-up release that changes the schema and every version, as no supported one does.
ansible:
  env:
    LAB_OPTIONS: --from 29 --to 30
scenario:
  test_sequence: [create, verify, destroy]
