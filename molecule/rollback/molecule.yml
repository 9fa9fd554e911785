---
# Every way back, and the rollouts that follow the first.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --prestaged yes
scenario:
  test_sequence: [create, verify, destroy]
