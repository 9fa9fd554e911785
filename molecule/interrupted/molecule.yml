---
# One rollout that is interrupted again and again.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --hosts 2
scenario:
  test_sequence: [create, verify, destroy]
