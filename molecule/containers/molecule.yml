---
# Cinder 25 to 26 in podman containers with Kolla's names, whose units would kill a service after 1 s.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --layout containers --stop-timeout 1
scenario:
  test_sequence: [create, verify, destroy]
