---
layout: packages
signs:
  paths: [/usr/lib/systemd/system/openstack-cinder-scheduler.service]
variables:
  rollout_custom_store: packages
data:
  units:
    api: openstack-cinder-api
    scheduler: openstack-cinder-scheduler
    volume: openstack-cinder-volume
    backup: openstack-cinder-backup
  manager: rpm
  package: python3-cinder-common
  modules: usr/lib/python3*/site-packages
