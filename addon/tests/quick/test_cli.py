"""The command line, on SQLite and with no Cinder."""

import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
import sqlalchemy as sa

from cinder_backup_status import cli, online, store, tables


@pytest.fixture
def database(tmp_path):
    connection = sqlite3.connect(tmp_path / "db", isolation_level=None)
    for table in (tables.volumes, tables.attachments, tables.backups, tables.services):
        stock = [column.name for column in table.c if not column.name.startswith("backup_status")]
        connection.execute(f"CREATE TABLE {table.name} ({', '.join(stock)})")
    (tmp_path / "cinder.conf").write_text(f"[database]\nconnection = sqlite:///{tmp_path}/db\n")
    yield connection
    connection.close()


@pytest.fixture
def run(tmp_path, database, capsys):
    def command(words, code=0):
        assert cli.main(["--config-file", str(tmp_path / "cinder.conf"), *words.split()]) == code
        return json.loads(capsys.readouterr().out)

    return command


def add_volumes(database, count):
    rows = [(f"{number:06}",) for number in range(count)]
    database.executemany("INSERT INTO volumes (id, status, deleted) VALUES (?, 'error_backing-up', 0)", rows)


def test_in_and_out_again_with_every_step_repeated(run, database):
    stock = database.execute("SELECT sql FROM sqlite_master").fetchall()
    add_volumes(database, 2 * online.BATCH + 1)
    before = run("status")
    assert (before["schema"], before["gate"], before["rows_to_split"]) == ("absent", "shut", 2 * online.BATCH + 1)
    assert "db sync" in run("gate open", code=2)["error"]
    for words in ("db sync", "gate open", "migrate", "gate shut", "fold", "db drop --services-are-stock"):
        assert [run(words)["changed"] for _ in range(2)] == [True, False], words
        if words == "migrate":
            now = {"schema": "current", "gate": "open", "rows_to_split": 0, "split_rows": 2 * online.BATCH + 1}
            assert run("status") == {**before, **now, "sql": []}
            assert "gate shut" in run("db drop", code=2)["error"]
    assert database.execute("SELECT sql FROM sqlite_master").fetchall() == stock
    assert not any(run(words)["changed"] for words in ("gate shut", "fold"))


def test_the_columns_are_not_dropped_under_an_api_that_may_need_them(run, database):
    run("db sync")
    assert "--services-are-stock" in run("db drop", code=2)["error"]
    assert run("status")["schema"] == "current"


def test_a_migration_stops_at_its_time_and_the_next_goes_on(run, database):
    add_volumes(database, online.READ_AHEAD + online.BATCH + 1)
    run("db sync")
    run("gate open")
    assert run("migrate --max-seconds 0", code=1)["done"] == online.READ_AHEAD
    assert run("migrate --max-seconds 0 --pause 0.001", code=1)["done"] == online.BATCH
    assert run("migrate --max-seconds 600") == {"changed": True, "done": 1, "remaining": 0}


def test_no_update_locks_more_than_a_batch(run, database):
    add_volumes(database, online.READ_AHEAD + 1)
    run("db sync")
    run("gate open")
    changed = []

    def note(_connection, cursor, statement, *_):
        if statement.startswith("UPDATE"):
            changed.append(cursor.rowcount)

    sa.event.listen(sa.Engine, "after_cursor_execute", note)
    run("migrate")
    sa.event.remove(sa.Engine, "after_cursor_execute", note)
    assert (max(changed), sum(changed)) == (online.BATCH, online.READ_AHEAD + 1)


def test_a_sync_that_was_cut_short_is_finished(run, database):
    statements = run("status")["sql"]
    for statement in statements[:-1]:
        database.execute(statement)
    status = run("status")
    assert (status["schema"], status["sql"]) == ("behind", statements[-1:])
    assert run("db sync")["changed"]
    assert run("status")["schema"] == "current"


def test_an_older_build_runs_on_a_newer_schema(run, database):
    run("db sync")
    database.execute("UPDATE backup_status_alembic_version SET version_num = '0002'")
    assert (run("status")["schema"], run("db sync")["changed"]) == ("current", False)


@pytest.mark.parametrize(
    "words", ["", "gate", "gate ajar", "migrate --max-count 0", "migrate --pause nan", "fold --max-count many"]
)
def test_a_usage_mistake_is_an_error_in_json(run, words):
    assert "--help" in run(words, code=2)["error"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "connection is not set"),
        ("[database]\nconnection mysql+pymysql//cinder@hunter2", "not a valid configuration file"),
        ("[database]\nconnection = cinder:hunter2", "not a database URL"),
        ("[database]\nconnection = sqlite://", "no volumes table"),
        ("[database]\nconnection = sqlite:////absent/db", "The database answered"),
    ],
)
def test_a_bad_configuration_is_named_without_its_secrets(run, tmp_path, text, cause):
    (tmp_path / "cinder.conf").write_text(text)
    error = run("status", code=2)["error"]
    assert (cause in error, "hunter2" in error) == (True, False)


def test_status_imports_neither_cinder_nor_alembic_and_fit_needs_cinder(tmp_path, database):
    def python(*words):
        command = [sys.executable, "-X", "importtime", "-m", "cinder_backup_status", *words]
        return subprocess.run(command, cwd=Path(cli.__file__).parents[1], capture_output=True, text=True, check=False)

    status = python("--config-dir", tmp_path, "status")
    imported = {line.split()[-1] for line in status.stderr.splitlines()}
    assert (status.returncode, imported & {"cinder", "alembic", "sqlalchemy"}) == (0, {"sqlalchemy"})
    fit = python("fit")
    assert (fit.returncode, json.loads(fit.stdout)["fits"]) == (2, False)


def test_a_conflict_at_commit_is_retried_in_a_new_transaction():
    engine, attempts = sa.create_engine("sqlite://"), []

    @sa.event.listens_for(engine, "commit")
    def certify(_connection):
        if len(attempts) < 3:
            raise sa.exc.OperationalError("COMMIT", None, Exception(1213, "Deadlock found"))

    store.transact(engine, attempts.append)
    assert len(attempts) == 3
