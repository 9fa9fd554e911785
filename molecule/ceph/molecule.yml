---
# Stock RBD volumes with stock Ceph backups, which read the volume's own snapshot and make no temporary clone.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --storage ceph --prestaged yes
scenario:
  test_sequence:
    - create
    - verify tests/before
    - converge
    - verify tests/after
    - destroy
