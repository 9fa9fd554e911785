"""Starting Cinder, and proving that it serves."""

from __future__ import annotations

from typing import Any

from keystoneauth1.adapter import Adapter
from keystoneauth1.exceptions import ClientException
from keystoneauth1.identity import v3
from keystoneauth1.session import Session

from lab import credentials, haproxy, hosts, topology
from lab.options import Options
from lab.shell import LabError, in_parallel, wait_for
from lab.topology import Host


def start(options: Options) -> None:
    """Schedulers go last: one that starts beside the backends misses their reports for up to a minute."""
    for wave in ({"api", "volume", "backup"}, {"scheduler"}):
        work = [(host, due) for host in options.cinder_hosts if (due := sorted(wave & set(options.services(host))))]
        in_parallel(lambda item: _enable(options, *item), work)
        for host, due in work:
            _wait_until_serving(options, host, due)


def _wait_until_serving(options: Options, host: Host, services: list[str]) -> None:
    cloud = _admin()

    def serving() -> bool:
        return all(_answers(options, cloud, host, f"cinder-{service}") for service in services)

    try:
        wait_for(f"{', '.join(services)} on {host.name}", serving, interval=0.5)
    except LabError as error:
        raise LabError(f"{error}\n{hosts.journal(host)}") from error


def _enable(options: Options, host: Host, services: list[str]) -> None:
    hosts.ssh(host, "systemctl", "enable", "--now", *map(options.layout.unit, services))


def _answers(options: Options, cloud: Adapter, host: Host, binary: str) -> Any:
    if binary == "cinder-api":
        return all(host.name in haproxy.healthy(backend) for backend in options.layout.backends)
    # get-log is a real RPC call. A service's row reads up before its queue exists.
    server = f"{host.name}@lab" if binary == "cinder-volume" else host.name
    try:
        answer = cloud.put(
            "/os-services/get-log", json={"binary": binary, "server": server, "prefix": "cinder.service"}
        )
    except ClientException as error:
        raise LabError(str(error)) from error
    return answer.json()["log_levels"]


def _admin() -> Adapter:
    login = v3.Password(
        f"http://{topology.INFRA.address}:5000/v3",
        username="admin",
        password=credentials.password(),
        project_name="admin",
        user_domain_id="default",
        project_domain_id="default",
    )
    session = Session(login, timeout=4, additional_headers={"OpenStack-API-Version": "volume 3.32"})
    session.session.trust_env = False  # The machine's HTTP proxy cannot reach the lab.
    return Adapter(session, endpoint_override=f"http://{topology.INFRA.address}:8776/v3")
