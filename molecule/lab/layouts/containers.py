"""A podman container for each service, under a systemd unit, with Kolla's names."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from lab import configure, hosts, images, releases
from lab.layouts import Layout
from lab.options import Options
from lab.shell import LabError
from lab.topology import Host

REGISTRY = "localhost/kolla"
COPIED_FROM = "/var/lib/kolla/config_files"
CREATE = (
    *("podman", "create", "--network=host", "--env=KOLLA_CONFIG_STRATEGY=COPY_ALWAYS", "--stop-timeout=60"),
    *("--volume=kolla_logs:/var/log/kolla/", "--volume=/srv/shared:/srv/shared"),
    *("--ulimit=nofile=2048:2048", "--ulimit=nproc=8192:8192"),
    *("--health-cmd=true", "--health-interval=1h"),
)
STORAGE_SERVICE = ("--privileged", "--ipc=host", "--volume=cinder:/var/lib/cinder")
OWN_FLAGS = {
    "api": ("--cap-add=AUDIT_WRITE", "--volume=/dev/shm:/dev/shm"),
    "scheduler": ("--cap-add=AUDIT_WRITE", "--volume=/dev/shm:/dev/shm"),
    "volume": STORAGE_SERVICE,
    "backup": (*STORAGE_SERVICE, "--volume=/srv/backups:/srv/backups"),
}


def tag(major: str) -> str:
    return f"{major}-lab"


class Containers(Layout):
    backends = ("cinder_api_back", "cinder_api_external_back")
    balancer_socket = "/var/lib/containers/storage/volumes/haproxy_socket/_data/haproxy.sock"
    balancer_group = "loadbalancer"
    plain_directories = ("/var/lib/containers",)

    main_pid_probe = "pgrep -o -P $(podman container inspect --format '{{.State.Pid}}' cinder_$service)"
    release_probe = "ls /proc/$main/root/var/lib/kolla/venv/lib/*/site-packages | grep -oP '^cinder-\\K[0-9]+'"
    log_probe = "podman logs cinder_$service 2>&1"
    leftovers_probe = """find /run/systemd/system /opt/cinder-backup-status/.containers/*/conf.d -name '*.conf'
        podman ps --all --format '{{.Names}}' | grep -e -rollout- || true"""
    files_probe = "find /opt /etc/kolla /etc/systemd/system /var/backups -maxdepth 3 | sort; podman ps --all --quiet"

    def layers(self, options: Options) -> list[Path]:
        if options.storage != "file" or options.tls:
            raise LabError("The containers layout has only file storage, without TLS.")
        system = [images.base(), images.layer("podman", [images.base()], "podman", {})]
        wanted = {major: releases.CINDER[major] for major in (options.source, options.target)}
        settings = {
            "REGISTRY": REGISTRY,
            "RELEASES": " ".join(f"{tag(major)}={release.version}" for major, release in wanted.items()),
        }
        return [*system, images.layer("images", [*system, *map(images.service, wanted.values())], "images", settings)]

    def write_files(self, host: Host, options: Options) -> None:
        configure.render("containers", host.root, options)
        usual = host.root / "etc/cinder"
        # Stock rootwrap starts privsep here.
        shared = re.sub(r"(?m)^helper_command.*\n", "", (usual / "cinder.conf").read_text())
        for service in options.services(host):
            texts = {"cinder.conf": shared if service == "volume" else re.sub(r"(?m)^enabled_backends.*\n", "", shared)}
            command = f"cinder-{service} --config-file /etc/cinder/cinder.conf"
            if service == "api":
                texts["cinder-api-uwsgi.ini"] = (usual / "uwsgi.ini").read_text() + "virtualenv = /var/lib/kolla/venv\n"
                command = "uwsgi-core /etc/cinder/cinder-api-uwsgi.ini"
            copies = [
                {"source": f"{COPIED_FROM}/{name}", "dest": f"/etc/cinder/{name}", "owner": "cinder", "perm": "0600"}
                for name in texts
            ]
            texts["config.json"] = json.dumps({"command": command, "config_files": copies}, indent=4)
            directory = host.root / f"etc/kolla/cinder-{service}"
            directory.mkdir(0o770, parents=True)
            for name, text in texts.items():
                (directory / name).touch(0o660)
                (directory / name).write_text(text)
            unit = configure.fill("kolla.service.j2", options, name=f"cinder_{service}")
            (host.root / f"etc/systemd/system/{self.unit(service)}.service").write_text(unit)
        shutil.rmtree(usual)

    def variables(self, options: Options) -> dict[str, object]:
        return {"rollout_image_tag": tag(options.target)}

    def unit(self, service: str) -> str:
        return f"kolla-cinder_{service}-container"

    def group(self, service: str) -> str:
        return f"cinder-{service}"

    def prepare(self, host: Host, options: Options) -> None:
        for service in options.services(host):
            create(host, service, tag(options.source))
        # It stands for the database's container, of which only the client is used.
        database = (
            "--name=mariadb",
            "--network=host",
            "--user=mysql",
            f"{REGISTRY}/mariadb-server:lab",
            "sleep",
            "inf",
        )
        hosts.ssh(host, "podman", "run", "--detach", *database)


def create(host: Host, service: str, image_tag: str, extra_volumes: Sequence[str] = ()) -> None:
    """Create a service's container, as a deployment does."""
    volumes = [f"--volume={bind}" for bind in (f"/etc/kolla/cinder-{service}/:{COPIED_FROM}/:ro", *extra_volumes)]
    own = (f"--name=cinder_{service}", f"--env=KOLLA_SERVICE_NAME=cinder-{service}", *OWN_FLAGS[service])
    hosts.ssh(host, *CREATE, *own, *volumes, f"{REGISTRY}/cinder-{service}:{image_tag}")


LAYOUT = Containers()
