"""How Cinder's own code reads, compares and writes a volume's status. In every service."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from cinder import exception

from cinder_backup_status import model, rules, scope, store, tables, views

Stock = Callable[..., Any]


def refusal(volume_id: str, reason: object) -> Exception:
    return exception.InvalidVolume(reason=f"Volume {volume_id} cannot be used for this: {reason}.")


def from_db_object(stock: Stock, cls: Any, context: Any, volume: Any, db_volume: Any, *args: Any, **kwargs: Any) -> Any:
    """Gives the object the status that its reader may act on, and keeps the stored row beside it."""
    volume = stock(cls, context, volume, db_volume, *args, **kwargs)
    if db_volume.get(model.BACKUP_STATUS) is None:
        volume.split_row = None
        return volume
    row = volume.split_row = model.row_of(db_volume)
    call = scope.CALL.get()
    if call and call.changing and row.claim not in (None, rules.ERROR_BACKING_UP):
        if call.refuses_lock and row.locked:
            raise refusal(volume.id, rules.obstacle(row))
        call.seen[volume.id] = row
    status = rules.stock_status(row, call.purpose if call else None)
    if status != row.status or volume.id == scope.TO_COPY.get():
        # Drivers copy the volume if it was in use. The stored previous_status may be an extend's by now.
        volume.status, volume.previous_status = status, "in-use"
        volume.obj_reset_changes(["status", "previous_status"])
    return volume


def backup_status(volume: Any) -> str | None:
    """Volume.backup_status. It is never sent over RPC, so an object that came that way reads it afresh."""
    row = volume.split_row if hasattr(volume, "split_row") else store.read(model.engine(), volume.id)
    return rules.backup_status(row or rules.Row(volume.status))


def conditional_update(
    stock: Stock, context: Any, model: Any, values: Any, expected_values: Any, *args: Any, **kwargs: Any
) -> Any:
    """Compares against the status that the caller was shown, in the same statement."""
    if getattr(model, "__tablename__", None) == "volumes":
        expected_values = _in_view(values, dict(expected_values))
    return stock(context, model, values, expected_values, *args, **kwargs)


def _in_view(values: Any, expected: dict[str, Any]) -> dict[str, Any]:
    call = scope.CALL.get()
    if "status" in expected:
        expected[model.stock_status_key(call.purpose if call else None)] = expected.pop("status")
    elif "status" in values:
        # A forced change, such as force-delete, asks for no status at all.
        expected[model.CLAIM] = ("", rules.ERROR_BACKING_UP, rules.ERROR_RESTORING)
    return expected


def volume_update(stock: Stock, context: Any, volume_id: str, values: Any) -> Any:
    """Inside a job or a reset, the rules decide what becomes of a write to the status."""
    writer = scope.WRITER.get()
    if writer is None or "status" not in values or not writer(volume_id, values):
        return stock(context, volume_id, values)
    rest = {key: value for key, value in values.items() if key not in ("status", "previous_status")}
    return stock(context, volume_id, rest) if rest else None


def volumes_update(stock: Stock, context: Any, values_list: Any) -> Any:
    """Deleting a group marks its volumes without looking at their status."""
    doomed = [values["id"] for values in values_list if values.get("status") == "deleting"]
    if not doomed:
        return stock(context, values_list)
    query = sa.select(tables.volumes.c.id, views.claim(tables.volumes)).where(tables.volumes.c.id.in_(doomed))
    with model.transaction(context) as session:
        for volume_id, claim in session.execute(query.with_for_update()).all():
            if claim in rules.RUNNING:
                record = session.execute(store.SELECT_ROWS.where(tables.volumes.c.id == volume_id)).one()
                raise refusal(volume_id, rules.obstacle(store.as_row(record)))
        return stock(context, values_list)
