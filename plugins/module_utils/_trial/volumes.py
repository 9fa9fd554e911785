"""Create the trial's volumes, of a type that reaches the backend."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from itertools import islice

from .._api.errors import CloudError
from .._records import Json
from .cinder import Cinder, WorkFailed

MOST_TYPES = 5
# The API's answers to a type that is not for this zone, or has no quota.
REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def every_type(cinder: Cinder) -> list[Json]:
    return list(cinder.get("types?is_public=None")["volume_types"])


def likely_types(cinder: Cinder, named: list[str], backend_names: set[str] | None) -> Iterator[str]:
    """The likeliest first. `backend_names` are the backend's values of volume_backend_name, if one is chosen.

    Only the scheduler knows for sure, and it tells only where the site has a resource_filters.json.
    """
    default = None
    with suppress(CloudError):
        default = cinder.get("types/default")["volume_type"]["id"]

    def rank(one: Json) -> tuple[bool, bool, bool, int]:
        specs = one.get("extra_specs") or {}
        wanted = specs.get("volume_backend_name") or specs.get("capabilities:volume_backend_name")
        # Some drivers need the other specs of a type that was made for them.
        is_made_for_it = backend_names is None or wanted in backend_names
        return not is_made_for_it and bool(wanted), not is_made_for_it, one["id"] != default, len(specs)

    for one in sorted(every_type(cinder), key=rank):
        # An encrypted volume needs the key manager, and is written to when it is created.
        if {one["id"], one["name"]} & set(named) if named else not cinder.get(f"types/{one['id']}/encryption"):
            yield one["id"]


def create(cinder: Cinder, types: Iterator[str], zone: str | None = None, count: int = 1) -> list[str]:
    """Of the first type that works. If none does, the error is that of the likeliest."""
    errors: list[Exception] = []
    for volume_type in islice(types, MOST_TYPES):
        ids: list[str] = []
        try:
            while len(ids) < count:
                ids.append(cinder.create("volume", size=1, volume_type=volume_type, availability_zone=zone))
            cinder.expect("volume", ids, "available")
        except (CloudError, WorkFailed) as error:
            is_refused = isinstance(error, WorkFailed) or error.status in REFUSALS
            if not is_refused or not all(_is_unplaced(cinder, one) for one in ids):
                raise
            errors.append(error)
            cinder.remove("volume", ids)
        else:
            return ids
    raise errors[0] if errors else WorkFailed("Every volume type is encrypted. Name one in rollout_canary_volume_type.")


def _is_unplaced(cinder: Cinder, volume_id: str) -> bool:
    volume = cinder.get(f"volumes/{volume_id}")["volume"]
    return volume["status"] == "error" and not volume.get("os-vol-host-attr:host")
