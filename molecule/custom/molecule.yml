---
# The manual's example task files deliver Cinder 26 under load, after tasks that misbehave have been noticed.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26
scenario:
  test_sequence: [create, verify, destroy]
