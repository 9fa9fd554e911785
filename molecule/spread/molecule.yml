---
# Cinder 25 to 26 under load, on a site that differs from the default lab in every way but the layout.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --shape spread --tls yes --prestaged yes
scenario:
  test_sequence: [create, verify, destroy]
