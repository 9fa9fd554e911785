---
- name: Fold back what the last API requests split
  rollout.cinder._addon:
    args: [fold, --max-count, 50000]
  run_once: true

- name: Drop the add-on's schema
  rollout.cinder._addon:
    args: [db, drop]
  run_once: true
