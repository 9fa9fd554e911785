---
# The modules, the repair playbook and the openstack command: on stock Cinder, and again with the add-on.
# The tests roll the add-on out between their two halves.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --prestaged yes
  playbooks:
    converge: ../../playbooks/repair.yml
scenario:
  test_sequence:
    - create
    - converge
    - idempotence
    - verify
    - destroy
