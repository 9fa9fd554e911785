# Builds images in Kolla's manner from this layer's own root, into a store that every host reads.
# The store is made in memory first: podman cannot write one on an overlay.
podman() { command podman --root /tmp/store --storage-driver overlay --cgroup-manager cgroupfs --events-backend none "$@"; }
extra=/tmp/extra

install -D -t $extra/usr/local/bin /mnt/kolla_start /mnt/kolla_set_configs
install -D /bin/true $extra/usr/local/bin/kolla_copy_cacerts
install -D -m 440 /mnt/sudoers $extra/etc/sudoers.d/kolla

pack() {
    find $extra ! -type d -printf '%P\n' |
        tar --create --directory / --exclude-from /mnt/excluded bin etc lib lib64 sbin usr var/lib/cinder \
            --no-recursion dev opt proc run srv sys tmp var var/lib var/log var/tmp --directory $extra --files-from -
}

for release in $RELEASES; do
    version=${release#*=} tag=${release%=*} venv=$extra/var/lib/kolla/venv
    rm -rf $extra/var $extra/etc/cinder
    mkdir -p "$(dirname $venv)"
    cp -a "/opt/cinder/releases/$version" $venv
    grep -rlI "^#!/opt/cinder/releases" $venv/bin | xargs sed -i '1s|.*|#!/var/lib/kolla/venv/bin/python|'
    cp -a $venv/etc/cinder $extra/etc/cinder
    sed -i 's|^exec_dirs=|&/var/lib/kolla/venv/bin,|' $extra/etc/cinder/rootwrap.conf

    pack | podman import --quiet --change 'ENTRYPOINT ["dumb-init", "--single-child", "--"]' \
        --change 'CMD ["kolla_start"]' --change "LABEL kolla_version=$tag" \
        --change 'ENV PATH=/var/lib/kolla/venv/bin:/usr/local/bin:/usr/sbin:/usr/bin' - "$REGISTRY/cinder-api:$tag"
    for service in scheduler volume backup; do
        printf 'FROM %s\nUSER cinder\n' "$REGISTRY/cinder-api:$tag" |
            podman build --quiet --isolation chroot --format docker --tag "$REGISTRY/cinder-$service:$tag" -
    done
done
podman tag "$REGISTRY/cinder-api:$tag" "$REGISTRY/mariadb-server:lab"
umount /tmp/store/overlay || true
cp -a /tmp/store /srv/images

# A Kolla host has no database client.
rm /usr/bin/mysqldump /usr/bin/mariadb-dump
rm -rf /opt/cinder
