---
# A name in braces is a setting, without its prefix.
store: directories
signs:
  paths: ["{{ venv_link }}/bin/cinder-manage"]
units:
  api: cinder-api
  scheduler: cinder-scheduler
  volume: cinder-volume
  backup: cinder-backup
link: "{{ venv_link }}"
target: "{{ venv_root }}/{{ release }}"
target_variable: venv_target
