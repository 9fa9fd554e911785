"""How Cinder's own code writes a volume's status. Only the job, or an administrator, can end a claim."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from cinder_backup_status import model, refusals, rules, scope, store, views
from cinder_backup_status.tables import attachments, volumes
from cinder_backup_status.volumes import Stock

# Built once, and with one column: every attach and detach runs one of these, and nearly always finds nothing.
_SPLIT = sa.select(volumes.c.id).where(volumes.c.backup_status.is_not(None), ~volumes.c.deleted).with_for_update()
BY_VOLUME = _SPLIT.where(volumes.c.id == sa.bindparam("key"))
BY_ATTACHMENT = _SPLIT.where(
    volumes.c.id == sa.select(attachments.c.volume_id).where(attachments.c.id == sa.bindparam("key")).scalar_subquery()
)


@contextlib.contextmanager
def _keeping_the_claim(context: Any, query: Any, key: str) -> Iterator[None]:
    """Mends Cinder's write in its own transaction, so that nobody sees the volume without its lock."""
    with model.transaction(context) as session:
        volume_id = session.scalar(query, {"key": key})
        if volume_id is None:
            yield
            return
        read = store.SELECT_ROWS.where(volumes.c.id == volume_id).with_for_update()
        before = store.as_row(session.execute(read).one())
        yield
        session.flush()
        after = store.as_row(session.execute(read).one())
        mended = rules.overwritten(before, after)
        if mended != after:
            session.execute(store.compare_and_set(after, mended).where(volumes.c.id == volume_id))


def volume_update(stock: Stock, context: Any, volume_id: str, values: Any) -> Any:
    """Inside a job or a reset, the rules decide what becomes of a write to the status."""
    if "status" not in values:
        return stock(context, volume_id, values)
    writer = scope.WRITER.get()
    if writer is None or not writer(volume_id.lower(), values):
        with _keeping_the_claim(context, BY_VOLUME, volume_id):
            return stock(context, volume_id, values)
    rest = {key: value for key, value in values.items() if key not in ("status", "previous_status")}
    return stock(context, volume_id, rest) if rest else None


def volume_attached(stock: Stock, context: Any, attachment_id: str, *args: Any, **kwargs: Any) -> Any:
    with _keeping_the_claim(context, BY_ATTACHMENT, attachment_id):
        return stock(context, attachment_id, *args, **kwargs)


def volume_detached(stock: Stock, context: Any, volume_id: str, attachment_id: str) -> Any:
    with _keeping_the_claim(context, BY_VOLUME, volume_id):
        return stock(context, volume_id, attachment_id)


def volumes_update(stock: Stock, context: Any, values_list: Any) -> Any:
    """Deleting a group marks its volumes without looking at their status."""
    doomed = [values["id"] for values in values_list if values.get("status") == "deleting"]
    if not doomed:
        return stock(context, values_list)
    query = store.SELECT_ROWS.add_columns(views.claim(volumes).label("claim")).where(volumes.c.id.in_(doomed))
    with model.transaction(context) as session:
        held = [each for each in session.execute(query.with_for_update()) if each.claim in rules.RUNNING]
        if not held:
            return stock(context, values_list)
    raise refusals.held(context, held[0].id, store.as_row(held[0]))
