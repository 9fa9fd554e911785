"""The commands that work on the database. Each returns its answer and its exit code."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

from cinder_backup_status import Error, online, schema, store, tables
from cinder_backup_status.migrations import ddl

Answer = tuple[dict[str, Any], int]


class Commands:
    def __init__(self, engine: sa.Engine, down_time: int) -> None:
        self.engine = engine
        self.down_time = down_time
        with engine.connect() as connection:
            if ddl.is_galera(connection):
                sa.event.listen(engine, "checkout", _read_every_nodes_writes)
        with engine.connect() as connection:
            self.schema = schema.state(connection)
            present, columns = ddl.existing(connection)
            self.has_columns = columns >= {name for name, _type in tables.ADDED.values()}
            self.is_open = tables.gate.name in present and store.gate_is_open(connection)
            self.fleet = store.read_services(connection, down_time, with_marks=tables.marks.name in present)

    def status(self) -> Answer:
        with self.engine.connect() as connection:
            sql = schema.pending(connection)
        return {
            "schema": self.schema,
            "gate": "open" if self.is_open else "shut",
            **self._count()._asdict(),
            "stock_services": [{"binary": s.binary, "host": s.host} for s in store.stock_services(self.fleet)],
            "sql": sql,
        }, 0

    def db_sync(self, **_for_drop: bool) -> Answer:
        return {"changed": schema.sync(self.engine)}, 0

    def db_drop(self, services_are_stock: bool) -> Answer:
        self._require_shut()
        if rows := self._count().split_rows:
            raise Error(f"{rows} volumes are still split. Let their jobs end and run `fold`, then run this again.")
        if users := [each for each in self.fleet if each.live and each.extended]:
            raise Error(
                f"These services have run with the add-on in the last {self.down_time} s, and need its columns: "
                f"{_names(users)}. Restart them without the drop-in, then run this again."
            )
        if self.has_columns and not services_are_stock:
            raise Error(
                "An API has no heartbeat, so this cannot tell whether one still has the add-on, and would then fail "
                "every request. Restart every Cinder service without the drop-in, then add --services-are-stock."
            )
        return {"changed": schema.drop(self.engine)}, 0

    def gate_open(self) -> Answer:
        if not self.is_open:
            self._require_schema()
            self._require_no_stock()
        return self._set_gate(True)

    def gate_shut(self) -> Answer:
        return self._set_gate(False)

    def migrate(self, **pace: Any) -> Answer:
        self._require_schema()
        if not self.is_open:
            raise Error("The gate is shut, so rows must keep the old form. Run `gate open` first.")
        self._require_no_stock()
        done = online.migrate(self.engine, self.fleet, online.Pace(**pace))
        remaining = self._count().rows_to_split
        return {"changed": done > 0, "done": done, "remaining": remaining}, int(remaining > 0)

    def fold(self, **pace: Any) -> Answer:
        self._require_shut()
        done = online.fold(self.engine, online.Pace(**pace)) if self.has_columns else 0
        counts = self._count()
        more = counts.split_rows > counts.split_jobs
        return {"changed": done > 0, "done": done, "remaining": counts.split_rows}, int(more)

    def _count(self) -> online.Counts:
        with self.engine.connect() as connection:
            return online.count(connection, self.has_columns)

    def _set_gate(self, is_open: bool) -> Answer:
        changed = is_open != self.is_open
        if changed:
            update = sa.update(tables.gate).values(is_open=is_open)
            store.transact(self.engine, lambda connection: connection.execute(update))
        return {"changed": changed, "gate": "open" if is_open else "shut"}, 0

    def _require_schema(self) -> None:
        if self.schema != "current":
            raise Error(f"The add-on's schema is {self.schema}. Run `db sync` first.")

    def _require_shut(self) -> None:
        if self.is_open:
            raise Error("The gate is open, so new jobs would split rows again. Run `gate shut` first.")

    def _require_no_stock(self) -> None:
        if stock := store.stock_services(self.fleet):
            raise Error(
                f"These services have run without the add-on in the last {self.down_time} s: {_names(stock)}. "
                "Restart them with the drop-in, then run this again."
            )


def _read_every_nodes_writes(connection: Any, *_pool: object) -> None:
    """A Galera node may be behind the one on which the gate was shut, or a row split."""
    with connection.cursor() as cursor:
        cursor.execute("SET SESSION wsrep_sync_wait = 1")


def _names(services: list[store.Service]) -> str:
    return ", ".join(f"{service.binary} on {service.host}" for service in services)
