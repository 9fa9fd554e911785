"""The made-up release's online migration. A volume's name can make it slow, or make it fail."""

from __future__ import annotations

from typing import Any

from cinder.db import api, models
from oslo_db.sqlalchemy import enginefacade

ONE_AT_A_TIME = "migration-again"
POISON = "migration-error"


@enginefacade.writer
def fill_volume_tiers(context: Any, max_count: int) -> tuple[int, int]:
    waiting = api.model_query(context, models.Volume).filter_by(tier=None)
    found = waiting.count()
    if waiting.filter_by(display_name=POISON).count():
        raise RuntimeError(f"A volume named {POISON} has no tier.")
    batch = waiting.limit(1 if waiting.filter_by(display_name=ONE_AT_A_TIME).count() else max_count).all()
    for volume in batch:
        volume.tier = "standard"
    return found, len(batch)
