"""The status that Cinder's own code reads, and compares against. In every service."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cinder_backup_status import model, rules, scope, store

Stock = Callable[..., Any]


def _for_driver() -> bool:
    return scope.runs_drivers and scope.CALL.get() is None and scope.WRITER.get() is None


def _seen_status(volume_id: str, row: rules.Row) -> str | None:
    """The single status, on which Cinder refuses, unless the reader needs the real one."""
    if call := scope.CALL.get():
        return rules.stock_status(row, call.purpose)
    copying = scope.COPYING.get()
    # Some drivers make the copy in another way if the volume is `backing-up`.
    to_copy = copying is not None and copying.volume_id == volume_id and row.loose
    return rules.driver_status(row) if _for_driver() and not to_copy else rules.stock_status(row)


def from_db_object(stock: Stock, cls: Any, context: Any, volume: Any, db_volume: Any, *args: Any, **kwargs: Any) -> Any:
    """Gives the object the status that its reader may act on, and keeps the stored row beside it."""
    volume = stock(cls, context, volume, db_volume, *args, **kwargs)
    if db_volume.get(model.BACKUP_STATUS) is None:
        volume.split_row = None
        return volume
    row = volume.split_row = model.row_of(db_volume)
    _note(volume.id, row)
    status, copying = _seen_status(volume.id, row), scope.COPYING.get()
    if status != row.status or (copying and copying.forced and copying.volume_id == volume.id):
        # Drivers copy the volume if it was in use. The stored previous_status may be an extend's by now.
        volume.status, volume.previous_status = status, "in-use"
        volume.obj_reset_changes(["status", "previous_status"])
    return volume


def from_primitive(stock: Stock, cls: Any, *args: Any, **kwargs: Any) -> Any:
    """A volume that comes over RPC, even inside a snapshot, has the status that its sender saw."""
    volume = stock(cls, *args, **kwargs)
    if _for_driver() and volume.obj_attr_is_set("status") and volume.status == rules.BACKING_UP:
        row = store.read(model.engine(), volume.id)
        if row:
            volume.status = rules.driver_status(row)
            volume.obj_reset_changes(["status"])
    return volume


def item(db_volume: Any, key: str) -> Any:
    """`db_volume[key]`, for the code that reads rows and not objects, such as the groups' API."""
    if key != "status" or db_volume.get(model.BACKUP_STATUS) is None:
        return getattr(db_volume, key)
    row = model.row_of(db_volume)
    _note(db_volume.id, row)
    return _seen_status(db_volume.id, row)


def _note(volume_id: str, row: rules.Row) -> None:
    call = scope.CALL.get()
    if call and call.changing and row.claim not in (None, rules.ERROR_BACKING_UP):
        call.seen[volume_id] = row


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
        # Like an attachment call, a driver sees the real status wherever there is no stored lock.
        purpose = call.purpose if call else rules.ATTACH if _for_driver() else None
        expected[model.stock_status_key(purpose)] = expected.pop("status")
    elif "status" in values:
        # A forced change, such as force-delete, asks for no status at all.
        expected[model.CLAIM] = ("", rules.ERROR_BACKING_UP, rules.ERROR_RESTORING)
    return expected
