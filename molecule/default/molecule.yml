---
# The main job: Cinder 25 to 26 with the add-on, held once before the unpin step to look at the pinned fleet.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26
scenario:
  test_sequence:
    - create
    - verify tests/before
    - converge
    - idempotence
    - verify tests/after
    - destroy
