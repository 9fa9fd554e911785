"""The views of rules.py as SQL expressions over a `volumes` table, for conditions, filters and sorting."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

from cinder_backup_status import rules
from cinder_backup_status.tables import attachments

Expression = sa.ColumnElement[Any]


def settled_status(volumes: sa.FromClause) -> Expression:
    each = attachments.alias("implying").c
    first = sa.func.coalesce(sa.func.min(each.attach_status), "detached")
    return (
        sa.select(sa.case({"attached": "in-use", "detached": "available"}, value=first, else_=first))
        .where(each.volume_id == volumes.c.id, ~each.deleted, ~each.attach_status.startswith("error_"))
        .correlate(volumes)
        .scalar_subquery()
    )


def claim(volumes: sa.FromClause) -> Expression:
    """Like Row.claim, with '' for none, so that it can be compared and sorted."""
    c = volumes.c
    current = (c.backup_status_hold != rules.VOLUME) | (c.status == c.backup_status)
    return sa.case((current, c.backup_status), else_="")


def backup_status(volumes: sa.FromClause) -> Expression:
    """With '' for none."""
    return sa.case((volumes.c.status.in_(rules.BACKUP_STATUSES), volumes.c.status), else_=claim(volumes))


def real_status(volumes: sa.FromClause) -> Expression:
    c = volumes.c
    kept = sa.and_(
        c.status == rules.BACKING_UP,
        c.backup_status == rules.BACKING_UP,
        c.backup_status_hold == rules.VOLUME,
        c.backup_status_owner.is_not(None),
        c.previous_status.not_in(rules.BACKUP_STATUSES),
    )
    return sa.case(
        (kept, c.previous_status), (c.status.in_(rules.BACKUP_STATUSES), settled_status(volumes)), else_=c.status
    )


def stock_status(volumes: sa.FromClause, purpose: str | None = None) -> Expression:
    c = volumes.c
    hidden = (c.backup_status == rules.BACKING_UP) & c.backup_status_hold.not_in(
        (rules.VOLUME, *rules.ALLOWED_BY[purpose])
    )
    return sa.case((hidden, rules.BACKING_UP), else_=c.status)


def old_client_status(volumes: sa.FromClause) -> Expression:
    return sa.case((volumes.c.backup_status_touched == sa.true(), volumes.c.status), else_=stock_status(volumes))
