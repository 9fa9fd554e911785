# Runs inside the new Debian image. Each host enables the servers that it needs.
systemctl disable mariadb rabbitmq-server epmd.service epmd.socket haproxy memcached
systemctl mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer fstrim.timer \
    logrotate.timer e2scrub_reap.service console-getty.service systemd-logind.service
useradd --system --uid 900 --user-group --create-home --home-dir /var/lib/cinder cinder
useradd --system --uid 901 --user-group --create-home --home-dir /var/lib/keystone keystone
touch /etc/hosts
mkdir -p /srv/wheels /srv/shared /srv/backups
