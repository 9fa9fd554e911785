---
# Cinder 25 to 26 in virtual environments laid out as OpenStack-Ansible does it.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26 --layout openstack_ansible --prestaged yes
scenario:
  test_sequence: [create, verify, destroy]
