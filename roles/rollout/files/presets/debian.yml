---
layout: packages
signs:
  systems: [debian]
  paths: [/var/lib/dpkg/info/python3-cinder.list, /usr/bin/cinder-manage]
variables:
  rollout_custom_store: packages
