---
# Clients that know nothing of the add-on, on stock and then with it. The release stays, so nothing else differs.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 25
scenario:
  test_sequence:
    - create
    - verify tests/before
    - converge
    - verify tests/after
    - destroy
