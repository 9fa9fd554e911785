"""Debian 13's own packages, with their units, sudoers and rootwrap filters. The last host's API is under Apache."""

from __future__ import annotations

import shutil
from pathlib import Path

from lab import configure, images, paths
from lab.layouts import Layout
from lab.options import Options
from lab.shell import LabError
from lab.topology import CINDER, Host

PACKAGES = (
    "systemd systemd-sysv dbus openssh-server sudo iproute2 procps curl less python3 mariadb-client bindfs fuse3 "
    "apt-utils needrestart apache2 libapache2-mod-wsgi-py3 python3-pymysql python3-memcache "
    "cinder-api cinder-scheduler cinder-volume cinder-backup"
)
# The versions in /srv/repositories/next, which the hosts use, and in /srv/repositories/later.
NEXT, LATER = "2:26.90.0-1", "2:26.90.0-2"
APACHE_HOST = CINDER[2]


class Packages(Layout):
    # `stock` for Debian's own version, which has no mark.
    release_probe = "for dir in $dirs; do readlink $dir/fd/*; done | grep -oP 'lab-cinder-\\K\\S+' || echo stock"
    files_probe = f"dpkg-query --show; {Layout.files_probe}"

    def layers(self, options: Options) -> list[Path]:
        if (options.source, options.target, options.storage) != ("26", "26", "file"):
            raise LabError("Debian 13 has Cinder 26, so this layout needs FROM=26 TO=26 and STORAGE=file.")
        base = images.debian("packages", "trixie", PACKAGES, images.SCRIPTS / "packages/base.sh")
        return [base, images.layer("repositories", [base], "packages/repository", {"NEXT": NEXT, "LATER": LATER})]

    def write_files(self, host: Host, options: Options) -> None:
        for templates in ["packages", *(["apache"] if host == APACHE_HOST else [])]:
            configure.render(templates, host.root, options, host=host)
        shutil.copy(paths.PACKAGE / "driver/cinder_lab_driver.py", host.root / "usr/lib/python3/dist-packages")
        # Privileges come by Debian's way alone.
        (host.root / "etc/sudoers.d/cinder").unlink()
        settings = host.root / "etc/cinder/cinder.conf"
        lines = settings.read_text().splitlines(keepends=True)
        settings.write_text("".join(line for line in lines if not line.startswith("helper_command")))

    def variables(self, options: Options) -> dict[str, object]:
        return {}

    def host_variables(self, host: Host) -> dict[str, object]:
        return {"rollout_units": {"api": "apache2"}} if host == APACHE_HOST else {}

    def unit_on(self, host: Host, service: str) -> str:
        return "apache2" if (service, host) == ("api", APACHE_HOST) else self.unit(service)


LAYOUT = Packages()
