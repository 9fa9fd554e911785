---
# The caller gives `version`, the release's full number.
release_dir: /opt/cinder/releases/{{ version }}
manage: "{{ release_dir }}/bin/cinder-manage --config-file /etc/cinder/cinder.conf"
drivers: [pymysql, python-memcached, setuptools, cinder-lab-driver]
login: "{{ (lookup('file', rollout_clouds_file) | from_yaml).clouds[rollout_cloud].auth }}"
