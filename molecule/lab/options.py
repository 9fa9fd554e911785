"""What kind of lab to start."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

from lab import layouts, paths, topology
from lab.shell import LabError


@dataclass(frozen=True)
class Options:
    source: str = "25"
    target: str = "26"
    storage: str = "file"
    database: str = "mariadb"
    clustered: bool = True
    kill_mode: str = "mixed"
    stop_timeout: int = 90
    backup_rate: int = 4
    layout_name: str = "venv"
    host_count: int = 3
    prestaged: bool = False
    shape: str = "together"
    tls: bool = False

    def __post_init__(self) -> None:
        if self.shape in topology.PLACEMENTS and self.host_count != Options.host_count:
            raise LabError(f"A lab of the shape {self.shape} has its own number of hosts. Leave --hosts out.")
        if self.tls and self.layout_name != "venv":
            raise LabError("Only the venv layout's API can serve TLS in the lab.")

    @property
    def layout(self) -> layouts.Layout:
        return layouts.load(self.layout_name)

    @property
    def hosts(self) -> list[topology.Host]:
        return [topology.INFRA, *self.balancers[1:], *self.galera_hosts, *self.cinder_hosts]

    @property
    def cinder_hosts(self) -> list[topology.Host]:
        return topology.CINDER[: len(self._placement)]

    @property
    def galera_hosts(self) -> list[topology.Host]:
        return topology.GALERA if self.database == "galera" else []

    @property
    def balancers(self) -> list[topology.Host]:
        return {"spread": [topology.INFRA, topology.SECOND_BALANCER], "all-in-one": []}.get(
            self.shape, [topology.INFRA]
        )

    @property
    def zones(self) -> dict[str, str]:
        """Each volume backend's."""
        return topology.ZONES if self.shape == "spread" else {"lab": "nova"}

    @property
    def scheme(self) -> str:
        return "https" if self.tls else "http"

    @property
    def auth_url(self) -> str:
        return f"{self.scheme}://{topology.INFRA.address}:5000/v3"

    @property
    def endpoints(self) -> list[str]:
        """Every way in to Cinder's API. The catalog has the first."""
        doors = [(host, 8776 + index) for host in self.balancers for index in range(len(self.backends(host)))]
        return [f"{self.scheme}://{host.address}:{port}/v3" for host, port in doors or [(topology.CINDER[0], 8776)]]

    @property
    def _placement(self) -> list[list[str]]:
        return topology.PLACEMENTS.get(self.shape, [list(topology.SERVICES)] * self.host_count)

    def backends(self, balancer: topology.Host) -> dict[str, str]:
        """An HAProxy's backends, each with what it adds to a host's name to name its server."""
        own = dict.fromkeys(self.layout.backends, "")
        if self.shape != "spread":
            return own
        return {**own, **({"cinder_api_external": ""} if balancer == topology.INFRA else {"public": "-public"})}

    def socket(self, balancer: topology.Host) -> str:
        return self.layout.balancer_socket if balancer == topology.INFRA else topology.VOLUME_SOCKET

    def services(self, host: topology.Host) -> list[str]:
        return self._placement[topology.CINDER.index(host)]

    def hosts_of(self, service: str) -> list[topology.Host]:
        return [host for host in self.cinder_hosts if service in self.services(host)]

    def save(self) -> None:
        paths.OPTIONS.write_text(json.dumps(asdict(self)))

    @classmethod
    def of_running_lab(cls) -> Options:
        if not paths.OPTIONS.exists():
            raise LabError("No lab is up. Start one with `make lab-up`.")
        return cls(**json.loads(paths.OPTIONS.read_text()))
