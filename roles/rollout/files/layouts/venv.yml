---
# Names in braces are settings without their prefix, except {location} and {program}, which the host fills in.
units:
  api: cinder-api
  scheduler: cinder-scheduler
  volume: cinder-volume
  backup: cinder-backup
active: "{venv_link}"
target: "{venv_root}/{release}"
program: ["{location}/bin/{program}"]
