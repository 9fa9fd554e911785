"""Rendering templates/<role>/ into a host's filesystem, or into the checkout."""

from __future__ import annotations

import uuid
from pathlib import Path

import jinja2

from lab import credentials, paths, releases, topology
from lab.options import Options
from lab.topology import Host

TEMPLATES = paths.PACKAGE / "templates"

# The active release's own files, as a deployment would have them.
CINDER_LINKS = {
    "usr/local/bin": ("bin", ["cinder-manage", "cinder-status", "cinder-rootwrap", "privsep-helper"]),
    "etc/cinder": ("etc/cinder", ["api-paste.ini", "resource_filters.json", "rootwrap.conf", "rootwrap.d"]),
}


def access_files(options: Options) -> None:
    _render("access", paths.ACCESS, options)
    paths.CLOUDS.chmod(0o600)


def host_files(host: Host, options: Options) -> None:
    for role in ["common", host.role, *(["ceph"] if options.storage == "ceph" else [])]:
        _render(role, host.root, options, host=host, machine_id=uuid.uuid4().hex)
    if host.role == "cinder":
        (host.root / "etc/cinder/cinder.conf.d").mkdir()
        for directory, (source, names) in CINDER_LINKS.items():
            (host.root / directory).mkdir(parents=True, exist_ok=True)
            for name in names:
                (host.root / directory / name).symlink_to(f"/opt/cinder/current/{source}/{name}")
        for service in ("api", "scheduler", "volume", "backup"):
            unit = _fill("cinder.service.j2", options, service=service)
            (host.root / f"etc/systemd/system/cinder-{service}.service").write_text(unit)


def _render(role: str, root: Path, options: Options, **variables: object) -> None:
    for template in (TEMPLATES / role).rglob("*.j2"):
        target = root / template.relative_to(TEMPLATES / role).with_suffix("")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(_fill(str(template.relative_to(TEMPLATES)), options, **variables))


def _fill(template: str, options: Options, **variables: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(
        options=options,
        paths=paths,
        real_releases=releases.REAL,
        infra=topology.INFRA,
        cinder_hosts=topology.CINDER,
        password=credentials.password(),
        ssh_key=credentials.ssh_key(),
        **variables,
    )
