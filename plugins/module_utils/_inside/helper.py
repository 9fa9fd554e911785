"""All that a host's tasks can ask of the helper. Arguments and answers travel as JSON."""

from __future__ import annotations

import importlib
import threading
from functools import cached_property
from typing import Literal, Union

from .._records import (
    AddonAnswer,
    ClientOptions,
    DatabaseServer,
    Errand,
    Heard,
    Holder,
    Job,
    Kind,
    Marks,
    Pin,
    Run,
    ServiceConfig,
    ServiceRow,
)
from . import addon, config, connection, jobs, lease, marks, services, table_lock
from .database import Database
from .guard import Guard, explain
from .rpc import Bus
from .steering import Steering

# The table lock, or the diversion of a kind of service.
GuardName = Union[Literal["lock"], Kind]


class Helper:
    def __init__(self, kind: str, config_args: list[str]) -> None:
        self._service = (kind, config_args)
        self._task_ended = threading.Event()
        self._guards: dict[GuardName, Guard] = {}
        self._steering: Steering | None = None

    @cached_property
    def _database(self) -> Database:
        options = config.load(*self._service).database
        return Database(options.connection, options.connection_parameters)

    @cached_property
    def _bus(self) -> Bus:
        return Bus(*self._service)

    def warm_up(self) -> None:
        """Load the message bus's libraries while the run is busy elsewhere."""
        threading.Thread(target=importlib.import_module, args=("oslo_messaging._drivers.impl_rabbit",)).start()

    def load(self, module: str) -> None:
        importlib.import_module(module)

    def let_go(self) -> None:
        """Nothing that a task began outlasts it."""
        self._task_ended.set()
        self._task_ended = threading.Event()
        for name in list(self._guards):
            self.end_guard(name)
        self.end_steering()
        if "_bus" in vars(self):
            self._bus.forget_probes()

    # Cinder's configuration, and the add-on

    def service_config(
        self,
        kind: Kind,
        config_args: list[str],
        environment: dict[str, str],
        drop_in: str,
        drop_in_options: dict[str, list[str]],
    ) -> ServiceConfig:
        return config.describe(kind, config_args, environment, drop_in, drop_in_options)

    def log_file(self, kind: Kind, config_args: list[str]) -> str | None:
        return config.log_file(kind, config_args)

    def down_time(self) -> int:
        return int(config.load(*self._service).service_down_time)

    def addon(self, files: dict[str, str], args: list[str]) -> AddonAnswer:
        return addon.command(files, args)

    # Cinder's database

    def database_server(self) -> DatabaseServer:
        return self._database.describe()

    def client_options(self) -> ClientOptions:
        return connection.client_options(self._database.engine)

    def jobs(self, kinds: list[Kind]) -> list[Job]:
        return jobs.running(self._database, kinds)

    def count_recent_jobs(self, seconds: int) -> int:
        return jobs.count_recent(self._database, seconds)

    def rows(self) -> list[ServiceRow]:
        return services.rows(self._database)

    def lacks_service_uuids(self) -> bool:
        return services.lacks_uuids(self._database)

    def pin(self, pins: list[Pin], progress: Marks) -> None:
        services.pin(self._database, pins, progress)

    def unpin(self, progress: Marks) -> None:
        services.unpin(self._database, progress)

    def cordon(self, host: str) -> None:
        services.cordon(self._database, host)

    def uncordon(self, host: str) -> None:
        services.uncordon(self._database, host)

    # The rollout's own table

    def marks(self) -> Marks:
        return marks.read(self._database)

    def mark(self, progress: Marks) -> None:
        marks.write(self._database, progress)

    def take_lease(self, run: Run, dead_run: str | None) -> Holder:
        return lease.take(self._database, run, dead_run)

    def keep_lease(self, run_id: str) -> None:
        lease.keep(self._database, run_id, self._task_ended)

    def release_lease(self, run_id: str) -> None:
        lease.release(self._database, run_id)

    # The message bus

    def answer(self, asked: list[tuple[Kind, str]]) -> list[bool]:
        return self._bus.answer(asked)

    def probe(self, kind: Kind, host: str) -> Heard | None:
        return self._bus.probe(kind, host)

    def wake(self, kind: Kind, rows: list[ServiceRow]) -> None:
        self._bus.wake(kind, rows)

    def report_down(self, rows: list[ServiceRow]) -> None:
        self._bus.report_down(rows)

    # What brings a trial's work to a service

    def steer(self, errands: dict[str, Errand]) -> None:
        self._steering = self._bus.steer(errands)

    def steered(self, tag: str) -> list[str]:
        return list(self._steering.steered[tag]) if self._steering else []

    def end_steering(self) -> None:
        if self._steering:
            self._steering.end()

    # What keeps work away from a service

    def lock_backups(self, seconds: float) -> bool:
        if lock := table_lock.take(self._database, seconds):
            self._guards["lock"] = lock
        return bool(lock)

    def divert(self, kind: Kind, rows: list[ServiceRow]) -> str | None:
        """Answers with what went wrong with RabbitMQ, if anything."""
        everyone = self.rows()
        try:
            self._guards[kind] = self._bus.divert(kind, rows, everyone)
        except Exception as error:
            return explain(error)
        return None

    def lapses(self) -> dict[GuardName, str]:
        return {name: lapse for name, guard in self._guards.items() if (lapse := guard.lapse())}

    def end_guard(self, name: GuardName) -> None:
        if guard := self._guards.pop(name, None):
            guard.end()
