---
# Backups that meet a restart onto stock code, and services that share one name.
ansible:
  env:
    LAB_OPTIONS: --from 26 --to 26 --hosts 2
scenario:
  test_sequence: [create, verify, destroy]
