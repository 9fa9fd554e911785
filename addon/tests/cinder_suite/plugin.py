"""A pytest plugin that loads the add-on into Cinder's test harness, and records each outcome."""

import json
import os
from pathlib import Path

import cinder.tests.unit  # noqa: F401 (sets the process up as Cinder's tests expect)
import sqlalchemy as sa
from cinder.db import migration

MODE = os.environ["SUITE_MODE"]
outcomes = {}


def pytest_sessionstart():
    if MODE == "stock":
        return
    from cinder_backup_status import hooks, model, schema, tables

    for binary in hooks.HOOKS:
        hooks.load(binary)
    stock_sync = migration.db_sync

    def db_sync(*args, **kwargs):
        stock_sync(*args, **kwargs)
        schema.sync(model.engine())
        with model.engine().begin() as connection:
            connection.execute(sa.update(tables.gate).values(is_open=MODE == "open"))

    migration.db_sync = db_sync


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        outcomes[report.nodeid] = report.outcome


def pytest_sessionfinish():
    Path(os.environ["SUITE_RESULT"]).write_text(json.dumps(outcomes))
