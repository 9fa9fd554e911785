"""Runs Cinder's tests in one mode, and writes each outcome to a file: run.py stock|shut|open FILE MODULE..."""

import json
import sys
import unittest
from pathlib import Path

import cinder.tests.unit  # noqa: F401 (first: it sets the process up as Cinder's tests expect)
import sqlalchemy as sa
from cinder.common import config
from cinder.db import migration


def load_addon(is_open):
    from cinder_backup_status import extension, hooks, model, schema, tables

    for binary in hooks.HOOKS:
        hooks.load(binary)
    stock_sync = migration.db_sync

    def db_sync(*args, **kwargs):
        stock_sync(*args, **kwargs)
        schema.sync(model.engine())
        with model.engine().begin() as connection:
            connection.execute(sa.update(tables.gate).values(is_open=is_open))

    migration.db_sync = db_sync
    # The tests reset the configuration, but not an option's own default.
    option = next(each for each in config.api_opts if each.name == "osapi_volume_extension")
    option.default = [*option.default, f"{extension.__name__}.BackupStatus"]


class Outcomes(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.passed = []

    def addSuccess(self, test):
        self.passed.append(test.id())


def main(mode, file, *modules):
    if mode != "stock":
        load_addon(is_open=mode == "open")
    result = Outcomes()
    unittest.defaultTestLoader.loadTestsFromNames(modules).run(result)
    outcomes = {
        "passed": result.passed,
        "skipped": [test.id() for test, _ in result.skipped],
        "failed": {test.id(): text for test, text in result.failures + result.errors},
    }
    Path(file).write_text(json.dumps(outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
