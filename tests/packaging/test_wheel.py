import json
import sqlite3
import subprocess
from contextlib import closing

import tree
from cinder_backup_status import tables


def test_the_add_on_builds_installs_and_runs_on_the_oldest_python(tmp_path):
    def run(*argv):
        return subprocess.check_output(argv, cwd=tmp_path, text=True)

    # This builds the source distribution, and the wheel from that.
    run("uv", "build", "--quiet", "--out-dir", ".", tree.ROOT / "addon")
    [wheel] = tmp_path.glob("cinder_backup_status-*-py3-none-any.whl")
    run("uv", "venv", "--quiet", "--python", tree.ROOT / ".venv/python-3.9/bin/python", "env")
    # The other two stand for what Cinder brings.
    run("uv", "pip", "install", "--quiet", "--python", "env", wheel, "alembic", "oslo.config")
    assert len(list(tmp_path.glob("env/lib/*/site-packages/cinder_backup_status/drop_in.conf"))) == 1

    with closing(sqlite3.connect(tmp_path / "db")) as database:
        for table in (tables.volumes, tables.attachments, tables.backups, tables.services):
            stock = [column.name for column in table.c if not column.name.startswith("backup_status")]
            database.execute(f"CREATE TABLE {table.name} ({', '.join(stock)})")
    (tmp_path / "cinder.conf").write_text("[database]\nconnection = sqlite:///db\n")
    command = ("env/bin/cinder-backup-status", "--config-file", "cinder.conf")
    assert json.loads(run(*command, "db", "sync")) == {"changed": True}
    assert json.loads(run(*command, "status"))["schema"] == "current"
