"""The API layer: the version, what each request may see, the views, the filters and os-reset_status."""

from __future__ import annotations

import functools
import re
from typing import Any

import webob.exc
from cinder import exception
from cinder.api.openstack import wsgi

from cinder_backup_status import caps, model, rules, scope, store
from cinder_backup_status.options import CONF
from cinder_backup_status.tables import backups
from cinder_backup_status.volumes import Stock

HEADER = "OpenStack-API-Version"
SERVICE = "backup-status"
VERSION = "1.0"
ASKED = "cinder_backup_status.version"  # in the request's environment
NO_STATUS = "none"
BLANK = {"backup_status": None, "backup_status_since": None, "backup_status_owner": None}

# The requests that see the real status when the hold allows it. No other does.
PURPOSES = {
    "AttachmentsController": dict.fromkeys(("create", "update", "delete", "os-complete"), rules.ATTACH),
    "VolumeController": {
        **dict.fromkeys(("os-reserve", "os-initialize_connection", "os-attach", "os-unreserve"), rules.ATTACH),
        **dict.fromkeys(("os-begin_detaching", "os-terminate_connection", "os-detach"), rules.ATTACH),
        **dict.fromkeys(("os-roll_detaching", "os-force_detach"), rules.ATTACH),
        **dict.fromkeys(("os-extend", "os-extend_volume_completion"), rules.EXTEND),
    },
}
# These only undo, and do nothing to a locked volume. The others would overwrite the stored lock, and are refused.
UNDOING = ("os-unreserve", "os-roll_detaching")


def set_api_version_request(stock: Stock, self: Any, *args: Any, **kwargs: Any) -> None:
    tokens = [token.split() for token in self.headers.get(HEADER, "").split(",")]
    asked = next((" ".join(token[1:]) for token in tokens if token[:1] == [SERVICE]), None)
    if asked is not None and not any(token[:1] == ["volume"] for token in tokens):
        raise exception.InvalidAPIVersionString(f"Name a volume version too: volume 3.71, {SERVICE} {VERSION}.")
    stock(self, *args, **kwargs)
    if asked is None:
        return
    if asked not in (VERSION, "latest"):
        wrong = (
            exception.InvalidGlobalAPIVersion if re.fullmatch(r"\d+\.\d+", asked) else exception.InvalidAPIVersionString
        )
        raise wrong(f"That version of {SERVICE} is not supported. Minimum is {VERSION} and maximum is {VERSION}.")
    self.environ[ASKED] = VERSION


def require_token(request: Any, what: str) -> None:
    if ASKED not in request.environ:
        raise exception.InvalidInput(reason=f"{what} needs the header {HEADER}: volume 3.71, {SERVICE} {VERSION}.")


def process_stack(stock: Stock, self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
    """Repeats the token in the response, which is how a client detects the add-on."""
    response = stock(self, request, *args, **kwargs)
    if ASKED not in request.environ:
        return response
    if isinstance(response, wsgi.Fault):
        response = request.get_response(response)  # a fault writes its headers only now
    if HEADER in response.headers:
        response.headers[HEADER] += f", {SERVICE} {VERSION}"
    return response


def dispatch(stock: Stock, self: Any, method: Any, request: Any, action_args: Any) -> Any:
    """Enters the request's view before any volume is loaded, so that the single status is never saved back."""
    caps.follow()
    controller = type(self.controller).__name__
    action = getattr(method, "wsgi_action", None) or request.urlvars.get("action", "")
    call = scope.Call(split=ASKED in request.environ, changing=request.method != "GET")
    call.purpose = PURPOSES.get(controller, {}).get(action)
    call.refuses_lock = call.purpose == rules.ATTACH and action not in UNDOING
    call.listing = controller == "VolumeController" and action in ("index", "detail")
    if call.listing and call.split:
        call.wanted = wanted(request)
    resets = controller == "VolumeController" and action == "os-reset_status"

    with scope.within(scope.CALL, call), scope.within(scope.WRITER, _resetter(call) if resets else None):
        try:
            result = stock(self, method, request, action_args)
        except (exception.InvalidVolume, webob.exc.HTTPBadRequest, webob.exc.HTTPConflict) as error:
            _name_the_obstacle(call, error)
            raise
    if call.purpose:
        for volume_id, row in call.seen.items():
            if row.loose and not row.touched:
                store.change(model.engine(), volume_id, rules.touched)
    if call.ownerless:
        _find_owners(call.ownerless)
    return result


def _name_the_obstacle(call: scope.Call, error: Any) -> None:
    text = str(error) if isinstance(error, exception.InvalidVolume) else str(error.explanation)
    obstacles = [
        f"Volume {volume_id} is held: {rules.obstacle(row)}."
        for volume_id, row in call.seen.items()
        if rules.stock_status(row, call.purpose) == row.claim and row.owner and row.owner not in text
    ]
    if obstacles and re.search(r"^Invalid volume:|\bstatus\b", text):
        kind = webob.exc.HTTPConflict if error.code == webob.exc.HTTPConflict.code else webob.exc.HTTPBadRequest
        raise kind(explanation=" ".join([text, *obstacles])) from error


def _resetter(call: scope.Call) -> scope.Writer:
    def reset(volume_id: str, values: dict[str, Any]) -> bool:
        if call.split:
            apply(volume_id, lambda row, _form: rules.reset_real_status(row, values["status"]))
        else:
            apply(volume_id, functools.partial(rules.reset_single_status, status=values["status"], now=store.now()))
        return True

    return reset


def apply(volume_id: str, event: Any) -> rules.Row:
    """Applies an administrator's event, and returns the row as it was."""
    try:
        before = store.mark(model.engine(), volume_id, event, CONF.service_down_time)
    except rules.Refused as reason:
        kind = webob.exc.HTTPConflict if isinstance(reason, rules.Mismatch) else webob.exc.HTTPBadRequest
        raise kind(explanation=f"Volume {volume_id} was not changed: {reason}.") from None
    if before is None:
        raise exception.VolumeNotFound(volume_id=volume_id)
    return before


# Views


def _row(volume: Any) -> rules.Row:
    return getattr(volume, "split_row", None) or rules.Row(volume["status"])


def summary(stock: Stock, self: Any, request: Any, volume: Any) -> Any:
    shown = stock(self, request, volume)
    if ASKED in request.environ:
        shown["volume"]["backup_status"] = rules.backup_status(_row(volume))
    return shown


def detail(stock: Stock, self: Any, request: Any, volume: Any) -> Any:
    shown = stock(self, request, volume)
    fields = shown["volume"]
    if ASKED not in request.environ:
        if fields["status"] == rules.BACKING_UP:
            # Backwards compatibility: clients of the API of Cinder 25 to 29 (3.0 to 3.71); goes with those versions.
            fields["status"] = rules.old_client_status(_row(volume), CONF.backup_status.old_clients_see_real_status)
    elif fields["status"] in rules.BACKUP_STATUSES or getattr(volume, "split_row", None):
        row = model.with_attachments(_row(volume), volume)
        show_backup_status(fields, row)
        if fields["status"] in rules.BACKUP_STATUSES:
            fields["status"] = rules.real_status(row)
    else:
        fields.update(BLANK)
    return shown


def show_backup_status(fields: dict[str, Any], row: rules.Row) -> None:
    """Adds the three fields to a shown volume."""
    value = rules.backup_status(row)
    fields.update(BLANK, backup_status=value)
    if value and value == row.claim:
        fields.update(backup_status_since=row.since, backup_status_owner=row.owner)
    elif value:
        # Backwards compatibility: the old form of Cinder 25 to 29 records neither; goes with the gate.
        fields["backup_status_since"] = (fields["updated_at"] or fields["created_at"]).replace(tzinfo=None)
        call = scope.CALL.get()
        if call and value in rules.RUNNING:
            call.ownerless.append(fields)


def _find_owners(shown: list[dict[str, Any]]) -> None:
    """One query for the whole page."""
    ids = [fields["id"] for fields in shown]
    with model.engine().connect() as connection:
        jobs = store.running_jobs(connection, backups.c.volume_id.in_(ids) | backups.c.restore_volume_id.in_(ids))
    for fields in shown:
        job = jobs.get((fields["id"], fields["backup_status"]))
        fields["backup_status_owner"] = job.id if job else None


# Filters and sorting


def wanted(request: Any) -> list[str] | None:
    values = {value.strip().lower() for each in request.GET.getall("backup_status") for value in each.split(",")}
    if not values <= {*rules.BACKUP_STATUSES, NO_STATUS}:
        raise exception.InvalidInput(
            reason=f"The backup_status filter takes one or more of {', '.join(rules.BACKUP_STATUSES)} and "
            f"{NO_STATUS}, separated by commas."
        )
    return ["" if value == NO_STATUS else value for value in values] or None


def process_volume_filtering(stock: Stock, self: Any, *args: Any, **kwargs: Any) -> Any:
    """Anyone may filter by backup_status, whatever resource_filters.json lists."""
    call = scope.CALL.get()
    if call and call.wanted:
        del kwargs["filters"]["backup_status"]
    return stock(self, *args, **kwargs)


def _attributes(call: scope.Call) -> dict[str, str]:
    """The model attribute behind each name that the client uses."""
    if call.split:
        return {"status": model.REAL_STATUS, "backup_status": model.SHOWN_BACKUP_STATUS}
    return {} if CONF.backup_status.old_clients_see_real_status else {"status": model.OLD_CLIENT_STATUS}


def _translated(call: scope.Call, filters: Any) -> dict[str, Any]:
    names = _attributes(call)
    names.update({f"{name}~": f"{attribute}~" for name, attribute in names.items()})
    translated = {names.get(key, key): value for key, value in (filters or {}).items()}
    return {**translated, model.SHOWN_BACKUP_STATUS: call.wanted} if call.wanted else translated


def get_all(stock: Stock, self: Any, *args: Any, **kwargs: Any) -> Any:
    call = scope.CALL.get()
    if call and call.listing:
        kwargs["filters"] = _translated(call, kwargs["filters"])
        kwargs["sort_keys"] = [_attributes(call).get(key, key) for key in kwargs["sort_keys"]]
    return stock(self, *args, **kwargs)


def calculate_resource_count(stock: Stock, self: Any, context: Any, resource_type: str, filters: Any) -> int:
    call = scope.CALL.get()
    return stock(self, context, resource_type, _translated(call, filters) if call and call.listing else filters)
