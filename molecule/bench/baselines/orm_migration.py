"""Cinder's idiom for an online migration: load 50 ORM objects, change them, commit. Runs in Cinder's Python.

Prints the seconds that the given number of rows took.
"""

from __future__ import annotations

import sys
import time

from cinder import context, objects
from oslo_config import cfg
from sqlalchemy.orm import joinedload

from cinder_backup_status import hooks, model, rules

BATCH = 50


def migrate_batch() -> None:
    volume = objects.Volume.model
    with model.transaction(context.get_admin_context()) as session:
        waiting = session.query(volume).options(joinedload(volume.volume_attachment))
        waiting = waiting.filter(volume.status.in_(rules.BACKUP_STATUSES), ~volume.deleted)
        for row in waiting.filter(getattr(volume, model.BACKUP_STATUS).is_(None)).limit(BATCH):
            setattr(row, model.BACKUP_STATUS, row.status)
            row.status = "in-use" if row.volume_attachment else "available"


def main(rows: int) -> None:
    hooks.load("cinder-scheduler")  # for the model's new columns
    cfg.CONF([], project="cinder")
    migrate_batch()  # Connects, and compiles the statements.
    began = time.perf_counter()
    for _ in range(rows // BATCH):
        migrate_batch()
    print(time.perf_counter() - began)


if __name__ == "__main__":
    main(int(sys.argv[1]))
