---
# Runs as a load balancer's hook, which is after a host's activation and before its API's restart.
- name: Make uWSGI replace its worker, and see the new one serve
  ansible.builtin.shell: |
    set -e
    test -e /etc/cinder/cinder.conf.d/90-backup-status.conf
    master=$(systemctl show -P MainPID cinder-api)
    kill -KILL $(pgrep -P "$master")
    curl --silent --fail --max-time 60 --retry 5 --retry-all-errors http://localhost:8776/healthcheck
    test "$(systemctl show -P MainPID cinder-api)" = "$master"
    touch /root/respawned
  changed_when: true
