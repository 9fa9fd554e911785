"""Make new backup, restore and backup delete requests wait, with a lock on their table."""

from __future__ import annotations

import sqlalchemy as sa

from .database import DEADLOCK, LOCK_WAIT_TIMEOUT, Database, code
from .guard import Guard


class TableLock(Guard):
    SILENCE_SECONDS = 8

    def __init__(self, database: Database, seconds: float) -> None:
        self._engine = database.unpooled(self.SILENCE_SECONDS)
        super().__init__(seconds)

    def _take(self) -> None:
        self._connection = self._engine.connect()
        self._connection.execute(sa.text("SET SESSION lock_wait_timeout = 1"))
        self._connection.execute(sa.text(f"SET SESSION wait_timeout = {self.SILENCE_SECONDS}"))
        self._connection.execute(sa.text("LOCK TABLES backups READ"))

    def _tend(self) -> None:
        self._connection.execute(sa.text("SELECT 1")).all()
        self._ended.wait(0.25)

    def _drop(self) -> None:
        self._connection.invalidate()


def take(database: Database, seconds: float) -> TableLock | None:
    """None while a transaction has the table."""
    try:
        return TableLock(database, seconds)
    except sa.exc.DBAPIError as error:
        if code(error) in (LOCK_WAIT_TIMEOUT, DEADLOCK):
            return None
        raise
