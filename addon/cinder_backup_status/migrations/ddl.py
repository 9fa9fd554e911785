"""Changes to `volumes` that do not stall a busy cloud."""

from __future__ import annotations

import logging
import time

import sqlalchemy as sa

from cinder_backup_status import Error, store

LOG = logging.getLogger(__name__)

PATIENCE_SECONDS = 60
LULL_SECONDS, LULL_PATIENCE_SECONDS = 0.2, 1
LOCK_TIMEOUTS = (store.LOCK_TIMEOUT, 1969)
NOT_INSTANT = (1800, 1845, 1846, 4092)


def existing(connection: sa.Connection) -> tuple[set[str], set[str]]:
    """The database's tables, and the columns of `volumes`."""
    tables = set(sa.inspect(connection).get_table_names())
    if "volumes" not in tables:
        raise Error("This database has no volumes table. Check [database] connection, or run `cinder-manage db sync`.")
    return tables, set(connection.exec_driver_sql("SELECT * FROM volumes LIMIT 0").keys())


def alter_volumes(connection: sa.Connection, clauses: list[str]) -> list[str]:
    if connection.dialect.name == "sqlite":
        return [f"ALTER TABLE volumes {clause}" for clause in clauses]
    return [f"ALTER TABLE volumes {', '.join(clauses)}, ALGORITHM=INSTANT"] if clauses else []


def run(connection: sa.Connection, statements: list[str]) -> None:
    for statement in statements:
        LOG.info("%s", statement)
        if statement.endswith("ALGORITHM=INSTANT"):
            _alter(connection, statement)
        else:
            connection.exec_driver_sql(statement)


def _alter(connection: sa.Connection, statement: str) -> None:
    """While an ALTER waits for a transaction, every other query waits for the ALTER. So give up soon, and try again."""
    connection.exec_driver_sql("SET SESSION lock_wait_timeout = 1")
    if is_galera(connection):
        _wait_for_a_lull(connection)
    elif store.is_mariadb(connection):
        statement = f"SET STATEMENT max_statement_time = 0.5 FOR {statement}"
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            connection.exec_driver_sql(statement)
            return
        except sa.exc.DBAPIError as error:
            if store.error_code(error) in NOT_INSTANT:
                raise Error(
                    f"The server cannot change the volumes table instantly ({error.orig}). That needs MariaDB 10.4 or "
                    "MySQL 8.0.29, and a table that is not compressed."
                ) from error
            if store.error_code(error) not in LOCK_TIMEOUTS:
                raise
        LOG.info("A transaction holds the volumes table; trying again")
        time.sleep(1)
    raise Error(
        f"A transaction has held the volumes table for {PATIENCE_SECONDS} s. Let it end (information_schema.innodb_trx "
        "lists it), then run this again."
    )


def _wait_for_a_lull(connection: sa.Connection) -> None:
    """On Galera an ALTER does not wait: it aborts the transactions that are open on the table. So pick a quiet moment.

    A table lock is no help: it covers one node, and one that is held across the ALTER can hang the cluster for good.
    """
    began = written = time.monotonic()
    last = None
    while time.monotonic() < min(written + LULL_SECONDS, began + LULL_PATIENCE_SECONDS):
        if (now := connection.exec_driver_sql("SHOW GLOBAL STATUS LIKE 'wsrep_last_committed'").one()[1]) != last:
            last, written = now, time.monotonic()
        time.sleep(0.01)


def is_galera(connection: sa.Connection) -> bool:
    query = "SHOW GLOBAL STATUS WHERE variable_name = 'wsrep_connected' AND value = 'ON'"
    return connection.dialect.name != "sqlite" and connection.exec_driver_sql(query).first() is not None
