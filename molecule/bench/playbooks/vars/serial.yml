---
release_dir: /opt/cinder/releases/{{ rollout_release }}
manage: "{{ release_dir }}/bin/cinder-manage --config-file /etc/cinder/cinder.conf"
login: "{{ (lookup('file', rollout_clouds_file) | from_yaml).clouds[rollout_cloud].auth }}"
