# Two local repositories with Debian's Cinder under higher versions. Neither has the version that is installed.
CINDER="python3-cinder cinder-common cinder-api cinder-scheduler cinder-volume cinder-backup"
MODULES=usr/lib/python3/dist-packages
installed=$(dpkg-query --show --showformat '${Version}' python3-cinder)

cd /tmp
apt-get update
apt-get download $CINDER python3-tabulate
for deb in *.deb; do
    dpkg-deb --raw-extract "$deb" "${deb%%_*}"
done

pack() {
    repository=/srv/repositories/$1
    shift
    mkdir -p "$repository"
    for tree; do
        rm -f "$tree/DEBIAN/md5sums"
        dpkg-deb --root-owner-group -Zgzip -z1 --build "$tree" "$repository"
    done
    (cd "$repository" && apt-ftparchive packages . > Packages)
}

# The new Cinder cannot be imported without one more package, and a higher version of another.
mkdir -p python3-lab-mark/DEBIAN python3-lab-mark/$MODULES
cat > python3-lab-mark/DEBIAN/control <<END
Package: python3-lab-mark
Version: 1
Architecture: all
Maintainer: The rollout.cinder maintainers
Depends: python3-tabulate (>= 9:0)
Description: Shows in /proc which Cinder a process has imported
END
cat > python3-lab-mark/$MODULES/lab_mark.py <<END
import os
from lab_mark_prefix import PREFIX
def show(version):
    os.memfd_create(PREFIX + version)
END
echo 'PREFIX = "lab-cinder-"' > python3-tabulate/$MODULES/lab_mark_prefix.py
sed -i 's/^Version: .*/Version: 9:1/' python3-tabulate/DEBIAN/control
sed -i 's/^Depends: /&python3-lab-mark, /' python3-cinder/DEBIAN/control

release=${NEXT#*:}
release=${release%-*}
mv python3-cinder/$MODULES/cinder-*.egg-info "python3-cinder/$MODULES/cinder-$release.egg-info"
sed -i "s/^Version: .*/Version: $release/" python3-cinder/$MODULES/cinder-*.egg-info/PKG-INFO
echo "import lab_mark; lab_mark.show('$NEXT')" >> python3-cinder/$MODULES/cinder/__init__.py
echo '# A change to a file that the site has changed too.' >> cinder-api/etc/cinder/cinder-api-uwsgi.ini
sed -i "s/$installed/$NEXT/g" ./*cinder*/DEBIAN/control
pack next $CINDER python3-tabulate python3-lab-mark

sed -i "s/$NEXT/$LATER/g" ./*cinder*/DEBIAN/control python3-cinder/$MODULES/cinder/__init__.py
pack later $CINDER

rm -rf /etc/apt/sources.list.d/* /var/lib/apt/lists/*
echo 'deb [trusted=yes] file:/srv/repositories/next ./' > /etc/apt/sources.list
apt-get update
