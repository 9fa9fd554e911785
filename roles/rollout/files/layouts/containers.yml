---
# A name in braces is a setting, without its prefix. The engine and the containers' names are read from the units.
store: images
units:
  api: cinder-api
  scheduler: cinder-scheduler
  volume: cinder-volume
  backup: cinder-backup
engine: "{{ container_engine }}"
containers: "{{ containers }}"
database_container: "{{ database_container }}"
target_variable: image_tag
