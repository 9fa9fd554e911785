---
layout: containers
signs:
  paths: [/etc/systemd/system/kolla-cinder_*-container.service]
variables:
  rollout_database_container: mariadb
  rollout_haproxy_backends: [cinder_api_back, cinder_api_external_back]
  rollout_haproxy_server: "{{ hostname }}"
  # In the volume haproxy_socket, as Docker or podman keeps it.
  rollout_haproxy_socket: "/var/lib/docker/volumes/haproxy_socket/_data/haproxy.sock:\
    /var/lib/containers/storage/volumes/haproxy_socket/_data/haproxy.sock"
data:
  units:
    api: kolla-cinder_api-container
    scheduler: kolla-cinder_scheduler-container
    volume: kolla-cinder_volume-container
    backup: kolla-cinder_backup-container
deployment_file:
  name: rollout-cinder.yml
  template: kolla.yml.j2
