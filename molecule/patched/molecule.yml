---
# Cinder 25 to a 26 that the site has installed and patched.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --shape all-in-one --clustered no --prestaged yes
scenario:
  test_sequence: [create, verify, destroy]
