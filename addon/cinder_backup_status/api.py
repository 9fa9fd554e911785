"""The API layer: the version, what each request may see, the views, the filters and os-reset_status."""

from __future__ import annotations

import re
from typing import Any

import webob.exc
from cinder import exception
from cinder.api.openstack import wsgi

from cinder_backup_status import caps, model, owners, refusals, rules, scope, store
from cinder_backup_status.options import CONF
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
    call = scope.Call(
        context=request.environ.get("cinder.context"),
        split=ASKED in request.environ,
        changing=request.method != "GET",
        from_service="X-Service-Token" in request.headers,
    )
    call.purpose = PURPOSES.get(controller, {}).get(action)
    call.listing = controller == "VolumeController" and action in ("index", "detail")
    if call.listing and call.split:
        call.wanted = wanted(request)
    resets = controller == "VolumeController" and action == "os-reset_status"

    with scope.within(scope.CALL, call), scope.within(scope.WRITER, _resetter(call) if resets else None):
        try:
            result = stock(self, method, request, action_args)
        except (exception.InvalidVolume, webob.exc.HTTPBadRequest, webob.exc.HTTPConflict) as error:
            refusals.name_the_obstacle(call, error)
            raise
    if call.purpose:
        for volume_id, row in call.seen.items():
            if row.loose and not row.touched:
                store.change(model.engine(), volume_id, rules.touched)
    if call.shown:
        owners.complete(call.context, call.shown)
    return result


def _resetter(call: scope.Call) -> scope.Writer:
    def reset(volume_id: str, values: dict[str, Any]) -> bool:
        def event(row: rules.Row, form: rules.Form) -> rules.Row:
            if call.split:
                return rules.reset_real_status(row, values["status"])
            shown = _single_status(call, row)
            return rules.reset_single_status(row, form, status=values["status"], shown=shown, now=store.now())

        apply(volume_id, event)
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


def _single_status(call: scope.Call | None, row: rules.Row) -> str | None:
    """Nova must read `backing-up`. On `in-use` it begins a rebuild, and destroys the guest before Cinder can refuse."""
    if call is None or call.from_service:
        return rules.stock_status(row)
    return rules.old_client_status(row, CONF.backup_status.old_clients_see_real_status)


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
            fields["status"] = _single_status(scope.CALL.get(), _row(volume))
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
    if value and (row.owner or value != row.claim) and (call := scope.CALL.get()):
        call.shown.append(fields)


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
    if call.from_service:
        return {"status": model.stock_status_key(None)}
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
