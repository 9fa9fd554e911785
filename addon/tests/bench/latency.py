"""API latency with the add-on against stock: two processes on one MariaDB, taking turns request by request."""

import logging
import multiprocessing
import statistics
import tempfile
import time
from pathlib import Path

import sqlalchemy as sa
from harness.cloud import NEW, OLD, Cloud
from harness.mariadb import mariadb

LISTED = 1000
TURNS = {"show": 600, "list-detail": 40, "attach": 200}


def serve(pipe, database, addon):
    logging.disable()
    with tempfile.TemporaryDirectory() as home:
        cloud = Cloud(Path(home), database, addon)
        volume = cloud.volume()
        columns = "project_id, volume_type_id, size, status, attach_status, deleted, use_quota, created_at"
        copies = f"SELECT UUID(), {columns} FROM volumes, seq_2_to_{LISTED}"
        cloud.sql(f"INSERT INTO volumes (id, {columns}) {copies}")
        cloud.sql("UPDATE volumes SET status = 'backing-up' WHERE id != :id ORDER BY id LIMIT 10", id=volume)
        if addon:
            cloud.command("gate", "open")
            cloud.command("migrate")
        version = NEW if addon else OLD
        work = {
            "show": lambda: cloud.show(volume, version=version),
            "list-detail": lambda: cloud.request("GET", "/volumes/detail", version=version),
            "attach": lambda: cloud.attach(volume),
        }
        pipe.send(None)
        while name := pipe.recv():
            start = time.perf_counter(), time.process_time()
            work[name]()
            taken = time.perf_counter() - start[0], time.process_time() - start[1]
            if name == "attach":
                cloud.try_detach(volume)
            pipe.send(taken)


def ask(pipe, name):
    pipe.send(name)
    return pipe.recv()


def main():
    with mariadb() as url:
        with sa.create_engine(url).begin() as connection:
            connection.exec_driver_sql("CREATE DATABASE stock CHARACTER SET utf8")
        pipes, spawn = [], multiprocessing.get_context("spawn")
        for database, addon in ((url.replace("/cinder?", "/stock?"), False), (url, True)):
            ours, theirs = spawn.Pipe()
            spawn.Process(target=serve, args=(theirs, database, addon), daemon=True).start()
            theirs.close()
            ours.recv()
            pipes.append(ours)
        for name, turns in TURNS.items():
            pairs = []
            for turn in range(turns):
                order = -1 if turn % 2 else 1
                pairs.append([ask(pipe, name) for pipe in pipes[::order]][::order])
            for index, clock in enumerate(("elapsed", "CPU")):
                low, middle, high = statistics.quantiles(addon[index] / stock[index] for stock, addon in pairs)
                stock_ms = 1000 * statistics.median(stock[index] for stock, _ in pairs)
                print(f"{name}, {clock}: stock {stock_ms:.1f} ms; ratio {middle:.3f} (quartiles {low:.3f}, {high:.3f})")
        for pipe in pipes:
            pipe.send(None)


if __name__ == "__main__":
    main()
