---
# Cinder 25 to 26 under load, with units that kill their workers and allow them 15 s.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --kill-mode control-group --stop-timeout 15 --prestaged yes
scenario:
  test_sequence: [create, verify, destroy]
