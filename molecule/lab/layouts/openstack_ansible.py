"""Virtual environments with OpenStack-Ansible's names: files name the active one, and /etc/cinder leads into it."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from lab import configure, images, releases, wheelhouse
from lab.layouts.venv import Venv
from lab.options import Options
from lab.shell import LabError
from lab.topology import Host

UWSGI = "/openstack/venvs/uwsgi-lab-python3/bin/uwsgi"
OVERRIDABLE = ("api-paste.ini", "resource_filters.json", "rootwrap.conf")


def tag(major: str) -> str:
    """OpenStack-Ansible's own version for a release of Cinder."""
    return f"{int(major) + 5}.0.0"


def environment(venv_tag: str) -> str:
    return f"/openstack/venvs/cinder-{venv_tag}"


class OpenStackAnsible(Venv):
    backends = ("cinder_api-back",)
    balancer_socket = "/var/run/haproxy.stat"

    release_probe = """for venv in $(for dir in $dirs; do grep -ho '/open.*/cinder-[^/]*' $dir/maps; done | uniq)
        do ls $venv/lib/*/site-packages | grep -oP '^cinder-\\K[0-9]+'; done"""
    files_probe = "find /opt /openstack /etc/cinder/ /var/backups -maxdepth 3 -printf '%p %l\\n' | sort"

    def layers(self, options: Options) -> list[Path]:
        if options.storage != "file":
            raise LabError("The openstack_ansible layout has only file storage.")
        wheelhouse.add(releases.CINDER[options.target])
        majors = dict.fromkeys([options.source, *([options.target] if options.prestaged else [])])
        return [images.base(), *map(_layer, majors)]

    def write_files(self, host: Host, options: Options) -> None:
        usual = host.root / "etc/cinder"
        # Stock rootwrap starts privsep here.
        configuration = re.sub(r"(?m)^helper_command.*\n", "", (usual / "cinder.conf").read_text())
        shutil.rmtree(usual)
        (host.root / "etc/sudoers.d/cinder").unlink()
        uwsgi = host.root / UWSGI.lstrip("/")
        uwsgi.parent.mkdir(parents=True)
        shutil.copy(host.root / "usr/bin/uwsgi-core", uwsgi)
        deploy(host, options, environment(tag(options.source)), configuration, {})


def deploy(host: Host, options: Options, venv: str, configuration: str, overrides: dict[str, dict[str, str]]) -> None:
    """Write what a deployment run writes for an environment. The overrides are each unit's own settings."""
    link, directory = host.root / "etc/cinder", host.root / venv.lstrip("/") / "etc/cinder"
    link.unlink(missing_ok=True)
    link.symlink_to(f"..{venv}/etc/cinder")
    for name in OVERRIDABLE:
        original = directory / f"{name}.original"
        if not original.exists():
            shutil.copy(directory / name, original)
        (directory / name).write_text(re.sub(r"(?m)^exec_dirs=", f"exec_dirs={venv}/bin,", original.read_text()))
    (directory / "cinder.conf").write_text(configuration)
    (directory / "cinder.conf").chmod(0o640)
    shutil.chown(directory / "cinder.conf", 0, 900)
    configure.render("openstack_ansible", host.root, options, venv=venv)
    for service in options.services(host):
        names = {"service": service, "venv": venv, "uwsgi": UWSGI, "overrides": overrides.get(service, {})}
        unit = configure.fill("openstack_ansible.service.j2", options, **names)
        (host.root / f"etc/systemd/system/cinder-{service}.service").write_text(unit)


def _layer(major: str) -> Path:
    settings = {"TAG": tag(major), "PINS": wheelhouse.add(releases.CINDER[major]).read_text()}
    return images.layer(f"openstack-ansible-{major}", [images.base()], "openstack_ansible", settings)


LAYOUT = OpenStackAnsible()
