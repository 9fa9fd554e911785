"""All that a host's tasks can ask of the helper. Arguments and answers travel as JSON."""

from __future__ import annotations

import importlib
import threading
from contextlib import suppress
from functools import cached_property, partial

from .._names import CORDON_REASON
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
from . import addon, config, connection, jobs, lease, marks, services
from .cordon import Cordon
from .database import Database
from .diversion import Diversion, routes
from .guard import explain
from .rpc import Bus
from .steering import Steering

# How long a helper that is no longer needed waits for the database, to lift its cordon.
LAST_DUTY_SECONDS = 3600


class Helper:
    def __init__(self, kind: str, config_args: list[str]) -> None:
        self._service = (kind, config_args)
        self._task_ended = threading.Event()
        self._steering: Steering | None = None
        self._guards: dict[Kind, Diversion] = {}
        self._cordons: dict[str, Cordon] = {}

    @cached_property
    def _database(self) -> Database:
        options = config.load(*self._service).database
        return Database(options.connection, options.connection_parameters)

    @cached_property
    def _bus(self) -> Bus:
        return Bus(*self._service)

    @cached_property
    def _down_time(self) -> int:
        return int(config.load(*self._service).service_down_time)

    def warm_up(self) -> None:
        """Load the message bus's libraries while the run is busy elsewhere."""
        threading.Thread(target=importlib.import_module, args=("oslo_messaging._drivers.impl_rabbit",)).start()

    def load(self, module: str) -> None:
        importlib.import_module(module)

    def let_go(self) -> None:
        """Nothing that a task began outlasts it, but a cordon waits some seconds for the next."""
        self._task_ended.set()
        self._task_ended = threading.Event()
        for name in list(self._guards):
            self.end_guard(name)
        self.end_steering()
        if "_bus" in vars(self):
            self._bus.forget_probes()
        for cordon in self._cordons.values():
            cordon.linger()

    def close(self) -> None:
        """No task will follow."""
        self.let_go()
        for cordon in self._cordons.values():
            with suppress(Exception):
                cordon.end()
            cordon.lifted.wait(LAST_DUTY_SECONDS)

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

    def lock_path(self, config_args: list[str]) -> str | None:
        return config.lock_path(config_args)

    def down_time(self) -> int:
        return self._down_time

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

    # The rollout's own table

    def marks(self) -> Marks:
        return marks.read(self._database)

    def mark(self, progress: Marks) -> None:
        marks.write(self._database, progress)

    def take_lease(self, run: Run, dead_run: str | None) -> Holder:
        return lease.take(self._database, run, dead_run)

    def keep_lease(self, run_id: str) -> None:
        lease.keep(self._database, run_id, self._task_ended)
        for cordon in self._cordons.values():
            cordon.keep()

    def release_lease(self, run_id: str) -> None:
        lease.release(self._database, run_id)

    # The message bus

    def answer(self, asked: list[tuple[Kind, str]]) -> list[bool]:
        return self._bus.answer(asked)

    def bus_problem(self) -> str | None:
        return self._bus.caller.problem()

    def listeners(self, kind: Kind, host: str, shared: bool, within: float) -> int:
        """How many processes have answered under a name in the last seconds. Never waits: ask again."""
        return self._bus.listeners(kind, host, shared, within)

    def probe(self, kind: Kind, host: str, twins: int) -> Heard | None:
        """What has been heard of a starting process. Never waits: ask again."""
        return self._bus.probe(kind, host, twins)

    def backups_reported(self) -> list[str]:
        return self._bus.backups_reported()

    def wake(self, kind: Kind, rows: list[ServiceRow]) -> None:
        self._bus.wake(kind, rows)

    # What brings a trial's work to a service

    def steer(self, errands: dict[str, Errand]) -> None:
        self._steering = self._bus.steer(errands)

    def steered(self, tag: str) -> list[str]:
        return list(self._steering.steered[tag]) if self._steering else []

    def end_steering(self) -> None:
        if self._steering:
            self._steering.end()

    # What keeps work away from a service

    def cordon(self, row: ServiceRow) -> None:
        host, bus = row["host"], self._bus

        def impose() -> None:
            services.cordon(self._database, host)
            bus.report_down(row)

        if host not in self._cordons or not self._cordons[host].keep():
            self._cordons[host] = Cordon(impose, partial(self._lift, host))
        self._cordons[host].apply()

    def uncordon(self, host: str) -> None:
        """Also one that another helper left."""
        if (cordon := self._cordons.get(host)) and not cordon.lifted.is_set():
            cordon.end()
        elif host in self._cordoned():
            self._lift(host)

    def uncordon_all(self) -> None:
        for host in {*self._cordons, *self._cordoned()}:
            self.uncordon(host)

    def _cordoned(self) -> list[str]:
        return [row["host"] for row in self.rows() if row["disabled_reason"] == CORDON_REASON]

    def _lift(self, host: str) -> None:
        try:
            services.uncordon(self._database, host)
        finally:
            self._bus.undo_reports_down()
        self._bus.caller.flush()

    def divert(self, kind: Kind, rows: list[ServiceRow], peers: list[ServiceRow], stopped: bool) -> str | None:
        """Begin a diversion, or change it. Answers with what went wrong with RabbitMQ, if anything."""
        by_queue = routes(kind, rows, peers, stopped=stopped)
        if kind in self._guards:
            self._guards[kind].routes = by_queue
            return None
        try:
            self.wake(kind, rows)
            if problem := self._bus.caller.flush():
                return problem
            self._guards[kind] = self._bus.divert(kind, by_queue)
        except Exception as error:
            return explain(error)
        return None

    def lapses(self) -> dict[Kind, str]:
        return {kind: lapse for kind, guard in self._guards.items() if (lapse := guard.lapse())}

    def end_guard(self, kind: Kind) -> None:
        if guard := self._guards.pop(kind, None):
            guard.end()
