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

    @property
    def layout(self) -> layouts.Layout:
        return layouts.load(self.layout_name)

    @property
    def hosts(self) -> list[topology.Host]:
        return [topology.INFRA, *self.galera_hosts, *self.cinder_hosts]

    @property
    def cinder_hosts(self) -> list[topology.Host]:
        return topology.CINDER[: self.host_count]

    @property
    def galera_hosts(self) -> list[topology.Host]:
        return topology.GALERA if self.database == "galera" else []

    def services(self, host: topology.Host) -> list[str]:
        return list(topology.SERVICES)

    def hosts_of(self, service: str) -> list[topology.Host]:
        return [host for host in self.cinder_hosts if service in self.services(host)]

    def save(self) -> None:
        paths.OPTIONS.write_text(json.dumps(asdict(self)))

    @classmethod
    def of_running_lab(cls) -> Options:
        if not paths.OPTIONS.exists():
            raise LabError("No lab is up. Start one with `make lab-up`.")
        return cls(**json.loads(paths.OPTIONS.read_text()))
