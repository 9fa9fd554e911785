"""The ALTER and the online migration at 1,000,000 volumes, 100,000 to split, under writes."""

import contextlib
import gc
import logging
import multiprocessing
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import sqlalchemy as sa
from harness.cloud import Cloud
from harness.mariadb import mariadb

from cinder_backup_status import online, rules, schema

ROWS = 1_000_000
BASELINE_ROWS = 5000
FILL = f"""
    INSERT INTO volumes (id, status, previous_status, project_id, host, volume_type_id, size, deleted, use_quota,
        created_at)
    SELECT CONCAT(LPAD(HEX(seq), 8, '0'), '-0000-4000-8000-000000000000'),
        IF(seq % 10, 'available', ELT(1 + seq DIV 10 % 4, {", ".join(map(repr, rules.BACKUP_STATUSES))})),
        'available', MD5(seq % 1000), 'one@files#files', (SELECT id FROM volume_types), 1, FALSE, TRUE, NOW()
    FROM seq_1_to_{ROWS}
"""
ATTACH = """
    INSERT INTO volume_attachment (id, volume_id, attach_status, deleted)
    SELECT id, id, 'attached', FALSE FROM volumes WHERE status LIKE '%backing-up' AND CRC32(id) % 2
"""


def write(url, stop, waits):
    """Renames the volumes that are being split, as fast as one client can."""
    engine, longest = sa.create_engine(url), 0
    while not stop.wait(0.005):
        start = time.perf_counter()
        volume = f"{10 * random.randrange(ROWS // 10):08X}-0000-4000-8000-000000000000"
        with engine.begin() as connection:
            connection.execute(sa.text("UPDATE volumes SET display_name = UUID() WHERE id = :id"), {"id": volume})
        longest = max(longest, time.perf_counter() - start)
    waits.put(longest)


@contextlib.contextmanager
def under_writes(name, url):
    spawn = multiprocessing.get_context("spawn")
    stop, waits = spawn.Event(), spawn.Queue()
    spawn.Process(target=write, args=(url, stop, waits), daemon=True).start()
    time.sleep(2)
    start = time.perf_counter()
    yield
    taken = time.perf_counter() - start
    stop.set()
    print(f"{name}: {taken:.2f} s; longest write {1000 * waits.get():.0f} ms", flush=True)


def as_cinder_would(rows):
    """Cinder's idiom for an online migration: load 50 ORM objects, change them, commit."""
    from cinder import context, objects

    from cinder_backup_status import model

    volume, admin = objects.Volume.model, context.get_admin_context()
    for _ in range(rows // 50):
        with model.transaction(admin) as session:
            waiting = session.query(volume).filter(volume.status.in_(rules.BACKUP_STATUSES), ~volume.deleted)
            waiting = waiting.filter(getattr(volume, model.BACKUP_STATUS).is_(None))
            for row in waiting.limit(50).all():
                setattr(row, model.BACKUP_STATUS, row.status)
                row.status = "in-use" if row.volume_attachment else "available"


def command(cloud, *words):
    """Runs the real command line, and prints its answer and peak memory."""
    peak = "import sys; from cinder_backup_status import cli; cli.main(); print(open('/proc/self/status').read())"
    argv = [sys.executable, "-c", peak, "--config-file", cloud.config, *words]
    lines = subprocess.run(argv, capture_output=True, text=True, check=True).stdout.splitlines()
    print(" ", *words, lines[0][:120], *next(line for line in lines if line.startswith("VmHWM")).split())


def main():
    logging.disable()
    with mariadb("--innodb-buffer-pool-size=2G") as url, tempfile.TemporaryDirectory() as home:
        cloud = Cloud(Path(home), url)
        schema.drop(cloud.engine)
        cloud.sql(FILL)
        cloud.sql(ATTACH)
        cloud.sql("ANALYZE TABLE volumes, volume_attachment")

        with cloud.engine.connect() as reader, under_writes("db sync behind a transaction of 8 s", url):
            reader.exec_driver_sql("SELECT id FROM volumes LIMIT 1")
            threading.Timer(8, reader.rollback).start()
            command(cloud, "db", "sync")
        cloud.heartbeat()
        cloud.command("gate", "open")
        with under_writes("status", url):
            command(cloud, "status")
        with under_writes(f"Cinder's idiom, the first {BASELINE_ROWS} rows", url):
            as_cinder_would(BASELINE_ROWS)
        cloud.sql("UPDATE volumes SET status = backup_status, backup_status = NULL WHERE backup_status IS NOT NULL")

        gc.freeze()  # the command line does not have Cinder's heap to collect
        locks, began = [], [0.0]
        sa.event.listen(cloud.engine, "begin", lambda _: began.append(time.perf_counter()))
        sa.event.listen(cloud.engine, "commit", lambda _: locks.append(time.perf_counter() - began[-1]))
        with under_writes("migrate", url):
            done = online.migrate(cloud.engine, [], None, 0)
        usual, longest = 1000 * statistics.median(locks), 1000 * max(locks)
        print(f"  {done} rows; a batch holds its locks for {usual:.0f} ms, and at most {longest:.0f} ms")
        cloud.command("gate", "shut")
        with under_writes("fold", url):
            command(cloud, "fold")


if __name__ == "__main__":
    main()
