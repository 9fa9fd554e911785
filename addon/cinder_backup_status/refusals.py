"""In the API: what the add-on refuses by itself, always after Cinder's policy, and how a refusal is worded."""

from __future__ import annotations

import re
from typing import Any

import webob.exc
from cinder import exception
from cinder.policies import attachments, volume_actions

from cinder_backup_status import owners, rules, scope
from cinder_backup_status.volumes import Stock

# The policies of the calls that give a host access to a volume without looking at its status.
CONNECTING = (
    attachments.UPDATE_POLICY,
    attachments.COMPLETE_POLICY,
    volume_actions.INITIALIZE_POLICY,
    volume_actions.ATTACH_POLICY,
)


def invalid(volume_id: str, reason: object) -> Exception:
    return exception.InvalidVolume(reason=f"Volume {volume_id} cannot be used for this: {reason}.")


def held(context: Any, volume_id: str, row: rules.Row) -> Exception:
    return invalid(volume_id, _obstacle(context, row))


def _obstacle(context: Any, row: rules.Row) -> str:
    return rules.obstacle(row._replace(owner=None) if owners.foreign(context, [row.owner]) else row)


def authorize(stock: Stock, self: Any, action: str, *args: Any, **kwargs: Any) -> Any:
    allowed = stock(self, action, *args, **kwargs)
    if action in CONNECTING and (call := scope.CALL.get()):
        for volume_id, row in call.seen.items():
            if not rules.may_connect(row):
                raise held(call.context, volume_id, row)
    return allowed


def name_the_obstacle(call: scope.Call, error: Any) -> None:
    """Cinder's own refusal gives only a status. Raises it again with the backup that is in the way."""
    text = str(error) if isinstance(error, exception.InvalidVolume) else str(error.explanation)
    if not re.search(r"^Invalid volume:|\bstatus\b", text):
        return
    in_the_way = {
        volume_id: row
        for volume_id, row in call.seen.items()
        if rules.stock_status(row, call.purpose) == row.claim and row.owner and row.owner not in text
    }
    hidden = owners.foreign(call.context, (row.owner for row in in_the_way.values()))
    obstacles = [
        f"Volume {volume_id} is held: {rules.obstacle(row)}."
        for volume_id, row in in_the_way.items()
        if row.owner not in hidden
    ]
    if obstacles:
        kind = webob.exc.HTTPConflict if error.code == webob.exc.HTTPConflict.code else webob.exc.HTTPBadRequest
        raise kind(explanation=" ".join([text, *obstacles])) from error


def reimage(stock: Stock, self: Any, context: Any, volume: Any, *args: Any, **kwargs: Any) -> Any:
    """Nova gets this far only if the backup began after it had checked the volume for a rebuild.

    It has swapped the attachment for a reserved one, and undoes nothing. It can try again only on an in-use volume.
    """
    try:
        return stock(self, context, volume, *args, **kwargs)
    except exception.InvalidVolume:
        call = scope.CALL.get()
        row = call.seen.get(volume.id) if call and call.from_service else None
        if row and row.claim == rules.BACKING_UP and rules.real_status(row) == "reserved":
            for attachment in volume.volume_attachment:
                attachment.attach_status = "attached"
                attachment.save()
            self.db.volume_update(context, volume.id, {"status": "in-use", "attach_status": "attached"})
        raise
