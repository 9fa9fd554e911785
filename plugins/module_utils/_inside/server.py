"""Runs under Cinder's interpreter and user, and answers one JSON request a line."""

from __future__ import annotations

import importlib
import json
import os
import sys
import threading
from functools import cached_property
from typing import Any, Callable

from .._common import RolloutError, scrub
from . import addon, config, jobs, marks, services
from .database import Database
from .rpc import Bus

PLAIN: dict[str, Callable[..., Any]] = {"config": config.describe, "addon": addon.command}
ON_DATABASE: dict[str, Callable[..., Any]] = {
    "server": Database.describe,
    "client_options": Database.client_options,
    "hold_backups": Database.hold_backups,
    "release_backups": Database.release_backups,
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
    "divert": Bus.divert,
    "end_diversion": Bus.end_diversion,
}


class Session:
    def __init__(self, kind: str, config_args: list[str]) -> None:
        self._service = (kind, config_args)
        self._module_left = threading.Event()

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

    def warm_up(self) -> None:
        """Load the message bus's libraries while the run is busy elsewhere."""
        threading.Thread(target=importlib.import_module, args=("oslo_messaging._drivers.impl_rabbit",)).start()

    def let_go(self) -> None:
        """Nothing that a module began outlasts it."""
        self._module_left.set()
        self._module_left = threading.Event()
        if "database" in vars(self):
            self.database.release_backups()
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
    return scrub(f"{type(error).__name__}: {error}")
