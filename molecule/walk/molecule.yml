---
# One cloud, with its volumes and backups, through every supported release. The test starts its own lab.
scenario:
  test_sequence: [verify, destroy]
