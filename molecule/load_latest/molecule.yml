---
# Cinder 28 to 29 under the same load, with unclustered volume services.
ansible:
  env:
    LAB_OPTIONS: --from 28 --to 29 --clustered no --prestaged yes
scenario:
  test_sequence: [create, verify, destroy]
verifier:
  directory: ../load/tests
