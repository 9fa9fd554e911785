printf '#!/bin/sh\nexit 101\n' > /usr/sbin/policy-rc.d
chmod +x /usr/sbin/policy-rc.d
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends --option dpkg::options::=--force-unsafe-io \
    ceph-common ceph-mon ceph-mgr ceph-osd python3-rados python3-rbd pv
apt-get clean
rm -f /etc/systemd/system/*.wants/ceph* /etc/systemd/system/*.wants/rbdmap*
# Dependencies that look for disks, which a container lacks.
systemctl mask smartmontools nvmf-autoconnect nvmefc-boot-connections lvm2-monitor blk-availability

# PyPI has no bindings for Ceph. This directory lends Cinder the system's, and nothing else of the system's.
mkdir /opt/ceph-python
ln -s /usr/lib/python3/dist-packages/rados.*.so /usr/lib/python3/dist-packages/rbd.*.so /opt/ceph-python
ln -s /srv/shared/ceph.client.cinder.keyring /etc/ceph
install /mnt/rbd /mnt/create-ceph-cluster /usr/local/bin
