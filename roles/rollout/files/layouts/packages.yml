---
# Debian's names. A preset has the signs, and what differs.
store: packages
shares_code: true
units:
  api: cinder-api
  scheduler: cinder-scheduler
  volume: cinder-volume
  backup: cinder-backup
manager: apt
package: python3-cinder
python: /usr/bin/python3
modules: usr/lib/python3/dist-packages
root: "{{ package_root }}"
target: "{{ release }}"
target_variable: package_version
target_remedy: apt's candidate is of another release. Add the repository and run `apt-get update`, or set rollout_package_version.
