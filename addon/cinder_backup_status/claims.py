"""In the API: a backup or a restore claims its volume in one conditional UPDATE. Stock Cinder reads, then writes.

The claim is made just before the backup's row is written. There Cinder has checked the request, and still gives
the quota back if the claim is refused.
"""

from __future__ import annotations

import functools
import uuid
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from cinder import exception, objects

from cinder_backup_status import model, refusals, rules, scope, store
from cinder_backup_status.options import CONF
from cinder_backup_status.volumes import Stock


@dataclass
class Claim:
    kind: str
    backup_id: str = ""
    volume_id: str = ""
    checked_status: str = "available"
    before: rules.Row | None = None  # set once the claim is made

    def take_write(self, volume_id: str, values: dict[str, Any]) -> bool:
        """Drops Cinder's own unconditional write, and notes the status that its checks saw."""
        if values["status"] != self.kind:
            return False
        self.checked_status = values.get("previous_status", self.checked_status)
        return True

    def make(self, context: Any, backup_id: str, volume_id: str, size: int | None = None) -> None:
        event = functools.partial(
            rules.claimed, kind=self.kind, owner=backup_id, status=self.checked_status, size=size, now=store.now()
        )
        try:
            self.before = store.mark(model.engine(), volume_id, event, CONF.service_down_time)
        except rules.Held as reason:
            raise refusals.held(context, volume_id, reason.row) from None
        except rules.Refused as reason:
            raise refusals.invalid(volume_id, reason) from None
        if self.before is None:
            raise exception.VolumeNotFound(volume_id=volume_id)
        self.backup_id, self.volume_id = backup_id, volume_id

    def withdraw(self, context: Any) -> None:
        before = self.before
        if before is None:
            return
        store.change(
            model.engine(), self.volume_id, lambda row: rules.withdrawn(row, self.kind, self.backup_id, before)
        )
        backup = objects.Backup(context, id=self.backup_id)
        if self.kind == rules.RESTORING:
            backup.conditional_update({"status": "available"}, {"status": "restoring"})
        else:
            failure = {"status": "error", "fail_reason": "The request could not be sent to the scheduler."}
            backup.conditional_update(failure, {"status": "creating"})


CLAIM: ContextVar[Claim | None] = ContextVar("claim", default=None)


def create(stock: Stock, self: Any, context: Any, *args: Any, **kwargs: Any) -> Any:
    return _request(Claim(rules.BACKING_UP), context, lambda: stock(self, context, *args, **kwargs))


def restore(stock: Stock, self: Any, context: Any, *args: Any, **kwargs: Any) -> Any:
    return _request(Claim(rules.RESTORING), context, lambda: stock(self, context, *args, **kwargs))


def _request(claim: Claim, context: Any, run: Stock) -> Any:
    with scope.within(CLAIM, claim), scope.within(scope.WRITER, claim.take_write):
        try:
            return run()
        except Exception:
            claim.withdraw(context)
            raise


def backup_create(stock: Stock, context: Any, values: Any) -> Any:
    claim = CLAIM.get()
    if claim and claim.kind == rules.BACKING_UP and not values.get("snapshot_id"):
        # MariaDB finds a volume by its id in upper case too, and Cinder would store it so.
        values.update(id=str(uuid.uuid4()), volume_id=values["volume_id"].lower())
        claim.make(context, values["id"], values["volume_id"], values["size"])
    return stock(context, values)


def backup_update(stock: Stock, context: Any, backup_id: str, values: Any) -> Any:
    claim = CLAIM.get()
    if claim and claim.kind == rules.RESTORING and values.get("status") == "restoring":
        claim.make(context, backup_id, values["restore_volume_id"])
    return stock(context, backup_id, values)


def reset_status(stock: Stock, self: Any, context: Any, backup_id: str, *args: Any, **kwargs: Any) -> Any:
    """Cinder records whichever service does the reset as the backup's host. Its job and its data have not moved."""
    before = self.get(context, backup_id)
    result = stock(self, context, backup_id, *args, **kwargs)
    # One that was never begun has neither, and can be force-deleted only once it has left a lost host.
    if before.service:
        self.db.backup_update(context, backup_id, {"host": before.host})
    return result
