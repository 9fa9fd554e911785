"""Runs under Cinder's interpreter and user, and answers one JSON request a line."""

from __future__ import annotations

import errno
import importlib
import json
import os
import sys
import threading
from functools import cached_property
from typing import Any, Callable

from .._common import Json, RolloutError, scrub
from . import addon, backup_lock, config, jobs, marks, services
from .database import Database
from .guard import Guard
from .rpc import Bus

PLAIN: dict[str, Callable[..., Any]] = {"config": config.describe, "log_file": config.log_file, "addon": addon.command}
ON_DATABASE: dict[str, Callable[..., Any]] = {
    "server": Database.describe,
    "client_options": Database.client_options,
    "jobs": jobs.running,
    "marks": marks.read,
    "mark": marks.write,
    "take_lease": marks.take_lease,
    "release_lease": marks.release_lease,
    "rows": services.rows,
    "lacks_service_uuids": services.lacks_uuids,
    "pin": services.pin,
    "unpin": services.unpin,
    "cordon": services.cordon,
    "uncordon": services.uncordon,
}
ON_BUS: dict[str, Callable[..., Any]] = {
    "answer": Bus.answer,
    "probe": Bus.probe,
    "wake": Bus.wake,
    "report_down": Bus.report_down,
}


class Session:
    def __init__(self, kind: str, config_args: list[str]) -> None:
        self._service = (kind, config_args)
        self._module_left = threading.Event()
        # The lock on the backups, and each kind of service's diversion.
        self._guards: dict[str, Guard] = {}

    @cached_property
    def database(self) -> Database:
        return Database(config.load(*self._service).database.connection)

    @cached_property
    def bus(self) -> Bus:
        return Bus(*self._service)

    def call(self, operation: str, args: dict[str, Any]) -> Any:
        if operation in ON_BUS:
            return ON_BUS[operation](self.bus, **args)
        if operation in ON_DATABASE:
            return ON_DATABASE[operation](self.database, **args)
        return (PLAIN.get(operation) or getattr(self, operation))(**args)

    def down_time(self) -> int:
        return int(config.load(*self._service).service_down_time)

    def keep_lease(self, run_id: str) -> None:
        marks.keep_lease(self.database, run_id, self._module_left)

    def lock_backups(self, seconds: float) -> bool:
        if lock := backup_lock.take(self.database, seconds):
            self._guards["lock"] = lock
        return bool(lock)

    def divert(self, kind: str, rows: list[Json]) -> str | None:
        """Answers with what went wrong with RabbitMQ, if anything."""
        everyone = services.rows(self.database)
        try:
            self._guards[kind] = self.bus.divert(kind, rows, everyone)
        except Exception as error:
            return _explain(error)
        return None

    def lapses(self) -> dict[str, str]:
        return {name: lapse for name, guard in self._guards.items() if (lapse := guard.lapse())}

    def end_guard(self, name: str) -> None:
        if guard := self._guards.pop(name, None):
            guard.end()

    def warm_up(self) -> None:
        """Load the message bus's libraries while the run is busy elsewhere."""
        threading.Thread(target=importlib.import_module, args=("oslo_messaging._drivers.impl_rabbit",)).start()

    def let_go(self) -> None:
        """Nothing that a module began outlasts it."""
        self._module_left.set()
        self._module_left = threading.Event()
        for name in list(self._guards):
            self.end_guard(name)
        if "bus" in vars(self):
            self.bus.let_go()


def serve(kind: str, config_args: list[str]) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    session = Session(kind, config_args)
    for line in sys.stdin.buffer:
        try:
            reply = {"result": session.call(**json.loads(line))}
        except Exception as error:
            reply = {"error": _explain(error)}
        replies.write(json.dumps(reply) + "\n")
        replies.flush()
    addon.scratch().cleanup()
    os._exit(0)  # The message bus's threads would delay an ordinary exit by seconds.


def _explain(error: Exception) -> str:
    if isinstance(error, RolloutError):
        return str(error)
    if driver_error := getattr(error, "orig", None):
        return f"Cinder's database failed: {scrub(str(driver_error))}. Once it is healthy, run again."
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return (
            f"The helper cannot write its temporary files: {error.strerror}. Free some space in /tmp, then run again."
        )
    return scrub(f"{type(error).__name__}: {error}")
