---
# The add-on's rollout on a Galera cluster, under writes to every node.
ansible:
  env:
    LAB_OPTIONS: --from 26 --to 26 --database galera --hosts 2
scenario:
  test_sequence: [create, verify, destroy]
