---
# Cinder 25 to 26 on one host, with no backup service and no load balancer.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --shape all-in-one --clustered no
scenario:
  test_sequence: [create, verify, destroy]
