---
requires_ansible: ">=2.19.0"

action_groups:
  openstack:
    - backup_status
    - backup_status_info
    - backup_status_repair
