---
layout: packages
signs:
  systems: [ubuntu]
  paths: [/var/lib/dpkg/info/python3-cinder.list, /usr/bin/cinder-manage]
variables:
  rollout_custom_store: packages
data:
  units:
    api: apache2
    scheduler: cinder-scheduler
    volume: cinder-volume
    backup: cinder-backup
