# Runs inside the new Debian 13 image, which has Debian's own Cinder installed.
systemctl disable cinder-api cinder-scheduler cinder-volume cinder-backup apache2
systemctl mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer fstrim.timer \
    logrotate.timer e2scrub_reap.service console-getty.service systemd-logind.service \
    tgt.service lvm2-monitor.service lvm2-lvmpolld.socket dm-event.socket blk-availability.service \
    iscsid.service iscsid.socket open-iscsi.service uwsgi.service

# The shared storage belongs to user 900.
packaged=$(id -u cinder)
groupmod --gid 900 cinder
usermod --uid 900 cinder
find /etc /var -uid "$packaged" -exec chown -h 900 {} +
find /etc /var -gid "$packaged" -exec chgrp -h 900 {} +
sed -i 's/^processes = .*/processes = 1/' /etc/cinder/cinder-api-uwsgi.ini

# Each of these would act behind a rollout's back during a package upgrade.
echo '$nrconf{restart} = "a";' > /etc/needrestart/conf.d/lab.conf
echo 'cinder-common cinder/configure_db boolean true' | debconf-set-selections

touch /etc/hosts
mkdir -p /srv/wheels /srv/shared /srv/backups
