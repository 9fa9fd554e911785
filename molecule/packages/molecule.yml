---
# Debian 13's own packages under load: a held upgrade, its rollback, and an upgrade that is killed and resumed.
ansible:
  env:
    LAB_OPTIONS: --layout packages --from 26 --to 26
scenario:
  test_sequence: [create, verify, destroy]
