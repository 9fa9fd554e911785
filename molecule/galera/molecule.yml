---
# The add-on's rollout on a Galera cluster under writes.
ansible:
  env:
    LAB_OPTIONS: --from 26 --to 26 --database galera
scenario:
  test_sequence: [create, verify, destroy]
