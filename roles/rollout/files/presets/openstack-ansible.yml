---
layout: venv
signs:
  paths: [/openstack/venvs/cinder-*/bin/cinder-manage]
variables:
  rollout_venv_root: /openstack/venvs
  rollout_haproxy_backends: [cinder_api-back]
  rollout_haproxy_socket: /var/run/haproxy.stat
data:
  store: named_directories
  # It leads to etc/cinder in the active environment.
  link: /etc/cinder
  prefix: "{{ venv_root }}/cinder-"
  # OpenStack-Ansible's own tags are its version numbers, which a Cinder release could be mistaken for.
  target: "{{ venv_root }}/cinder-rollout-{{ release }}"
  # Beside the units and the configuration, these name the environment.
  naming: [/etc/uwsgi/cinder-api.ini, /etc/sudoers.d/*]
deployment_file:
  name: user_rollout_cinder.yml
  template: openstack-ansible.yml.j2
