"""Starting Cinder, and proving that it serves."""

from __future__ import annotations

from typing import Any

from keystoneauth1.adapter import Adapter
from keystoneauth1.exceptions import ClientException
from keystoneauth1.identity import v3
from keystoneauth1.session import Session

from lab import credentials, haproxy, hosts, topology
from lab.shell import LabError, in_parallel, wait_for
from lab.topology import Host


def start() -> None:
    """Schedulers go last: one that starts beside the backends misses their reports for up to a minute."""
    for binaries in (["cinder-api", "cinder-volume", "cinder-backup"], ["cinder-scheduler"]):
        _enable(binaries)
        for host in topology.CINDER:
            _wait_until_serving(host, binaries)


def _wait_until_serving(host: Host, binaries: list[str]) -> None:
    cloud = _admin()

    def serving() -> bool:
        return all(_answers(cloud, host, binary) for binary in binaries)

    try:
        wait_for(f"{', '.join(binaries)} on {host.name}", serving, interval=0.5)
    except LabError as error:
        raise LabError(f"{error}\n{hosts.journal(host)}") from error


def _enable(units: list[str]) -> None:
    in_parallel(lambda host: hosts.ssh(host, "systemctl", "enable", "--now", *units), topology.CINDER)


def _answers(cloud: Adapter, host: Host, binary: str) -> Any:
    if binary == "cinder-api":
        return host.name in haproxy.healthy("cinder_api")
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
