---
# The add-on alone, on a Cinder that a site has patched.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --shape all-in-one --clustered no
scenario:
  test_sequence: [create, verify, destroy]
