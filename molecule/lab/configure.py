"""Rendering templates/<role>/ into a host's filesystem, or into the checkout."""

from __future__ import annotations

import json
import uuid
from pathlib import Path

import jinja2

from lab import certificates, credentials, paths, releases, topology
from lab.options import Options
from lab.topology import Host

TEMPLATES = paths.PACKAGE / "templates"


def access_files(options: Options) -> None:
    render("access", paths.ACCESS, options, variables=_inventory_variables(options))
    paths.CLOUDS.chmod(0o600)


def host_files(host: Host, options: Options) -> None:
    for role in ["common", host.role, *(["ceph"] if options.storage == "ceph" else [])]:
        render(role, host.root, options, host=host, machine_id=uuid.uuid4().hex)
    if options.tls:
        certificates.install(host.root)
    if host.role == "cinder":
        options.layout.write_files(host, options)
    elif host in options.balancers and not options.socket(host).startswith(("/run/", "/var/run/")):
        (host.root / options.socket(host).lstrip("/")).parent.mkdir(parents=True, exist_ok=True)


def _inventory_variables(options: Options) -> dict[str, object]:
    variables = {
        "ansible_user": "root",
        "ansible_ssh_args": f"-F '{paths.SSH_CONFIG}'",
        "ansible_pipelining": True,
        "ansible_python_interpreter": "/usr/bin/python3",
        "rollout_cloud": "lab",
        "rollout_clouds_file": str(paths.CLOUDS),
        "rollout_release": options.target,
        "rollout_allow_untested_release": options.target not in releases.REAL or None,
        "rollout_api_url": "https://{{ ansible_host }}:8776/" if options.tls else None,
        "rollout_api_ca_cert": str(certificates.ca()) if options.tls else None,
        **options.layout.variables(options),
    }
    return {name: value for name, value in variables.items() if value is not None}


def render(role: str, root: Path, options: Options, **variables: object) -> None:
    """Write the tree templates/<role>/ under the root."""
    for template in (TEMPLATES / role).rglob("*.j2"):
        target = root / template.relative_to(TEMPLATES / role).with_suffix("")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(fill(str(template.relative_to(TEMPLATES)), options, **variables))


def fill(template: str, options: Options, **variables: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["json"] = json.dumps
    return environment.get_template(template).render(
        options=options,
        paths=paths,
        layout=options.layout,
        topology=topology,
        infra=topology.INFRA,
        tls_directory=f"/{certificates.ON_HOSTS}",
        ca=certificates.ca() if options.tls else None,
        cinder_hosts=options.cinder_hosts,
        password=credentials.password(),
        ssh_key=credentials.ssh_key(),
        **variables,
    )
