"""Starting Cinder, and proving that it serves."""

from __future__ import annotations

from typing import Any

from keystoneauth1.adapter import Adapter
from keystoneauth1.exceptions import ClientException
from keystoneauth1.identity import v3
from keystoneauth1.session import Session

from lab import certificates, credentials, haproxy, hosts, rabbitmq, topology
from lab.options import Options
from lab.shell import LabError, in_parallel, wait_for
from lab.topology import Host


def register(options: Options) -> None:
    """Correct the cached catalog, before Keystone has read it."""
    statements = [
        f"UPDATE endpoint SET url = '{url}' WHERE url LIKE '%:{port}/v3';"
        for port, url in ((5000, options.auth_url), (8776, options.endpoints[0]))
    ]
    hosts.ssh(topology.INFRA, "mariadb", "keystone", stdin="".join(statements))


def start(options: Options) -> None:
    """Schedulers go last: one that starts beside the backends misses their reports for up to a minute."""
    for wave in ({"api", "volume", "backup"}, {"scheduler"}):
        work = [(host, due) for host in options.cinder_hosts if (due := sorted(wave & set(options.services(host))))]
        in_parallel(lambda item: _enable(options, *item), work)
        in_parallel(lambda item: _wait_until_serving(options, *item), work)


def _wait_until_serving(options: Options, host: Host, services: list[str]) -> None:
    cloud = _admin(options)

    def serving() -> bool:
        return all(_answers(options, cloud, host, f"cinder-{service}") for service in services)

    try:
        wait_for(f"{', '.join(services)} on {host.name}", serving, interval=0.5)
    except LabError as error:
        raise LabError(f"{error}\n{hosts.journal(host)}") from error


def _enable(options: Options, host: Host, services: list[str]) -> None:
    hosts.ssh(host, "systemctl", "enable", "--now", *(options.layout.unit_on(host, name) for name in services))


def _answers(options: Options, cloud: Adapter, host: Host, binary: str) -> Any:
    if binary == "cinder-api" and options.balancers:
        return all(map(haproxy.is_healthy, haproxy.api_servers(options)[host.name]))
    try:
        if binary == "cinder-api":
            return cloud.get("/os-services").ok
        servers = [f"{host.name}@{backend}" for backend in options.zones] if binary == "cinder-volume" else [host.name]
        # A service's row reads up before its queue exists. A call sent then is lost, and stays in an API for a minute.
        queues = {rabbitmq.own_queue(binary.removeprefix("cinder-"), server) for server in servers}
        if not queues <= rabbitmq.served_queues():
            return False
        # get-log is a real RPC call.
        asked = [{"binary": binary, "server": server, "prefix": "cinder.service"} for server in servers]
        return all(cloud.put("/os-services/get-log", json=body).json()["log_levels"] for body in asked)
    except ClientException as error:
        raise LabError(str(error)) from error


def _admin(options: Options) -> Adapter:
    login = v3.Password(
        options.auth_url,
        username="admin",
        password=credentials.password(),
        project_name="admin",
        user_domain_id="default",
        project_domain_id="default",
    )
    verify = str(certificates.ca()) if options.tls else True
    session = Session(login, timeout=4, verify=verify, additional_headers={"OpenStack-API-Version": "volume 3.32"})
    session.session.trust_env = False  # The machine's HTTP proxy cannot reach the lab.
    return Adapter(session, endpoint_override=options.endpoints[0])
