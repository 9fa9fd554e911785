"""Finds volumes, with the server doing the filtering."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from .client import Cinder
from .errors import InvalidInput, NotFound
from .model import BACKUP_STATUSES, NONE, Volume
from .parallel import batches, in_parallel
from .rows import Filters

IDS_PER_REQUEST = 50  # Keeps a request under uWSGI's default 4 KB for the URL and headers.
MAX_REFERENCES = 100_000
MAX_NAME_LENGTH = 255

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def is_uuid(text: str) -> bool:
    return _UUID.fullmatch(text) is not None


def literal(value: str | list[str] | None) -> str:
    """Cinder reads a volume filter as a Python literal: a list means any of these, and bare digits a number."""
    return repr(value).replace(", ", ",")


def search(cinder: Cinder, filters: Filters, *, all_projects: bool = True) -> list[Volume]:
    return [Volume.parse(row) for row in cinder.volumes(filters, all_projects=all_projects)]


def overview(cinder: Cinder, filters: Filters) -> list[Volume] | None:
    """The add-on's quick listing, for administrators. It leaves `attached` unknown. None if an API lacks it."""
    found: list[Volume] = []
    while True:
        params = {**filters, "marker": found[-1].id if found else None}
        try:
            page = cinder.api.request("GET", "os-backup-status", params=params).body
        except NotFound:
            # Backwards compatibility: during a rollout, stock Cinder 25 to 29 may answer. Goes with stock support.
            return None
        found.extend(map(Volume.parse, page["volumes"]))
        if not page["more"]:
            return found


def backup_status_filter(cinder: Cinder, wanted: Collection[str]) -> dict[str, str]:
    """The narrowest filter that this cloud has for those values. It may let others through."""
    if cinder.addon:
        return {} if set(wanted) == {*BACKUP_STATUSES, NONE} else {"backup_status": ",".join(wanted)}
    # Backwards compatibility: stock Cinder 25 to 29 has a single status. Goes with stock support.
    return {} if NONE in wanted else {"status": literal(list(wanted))}


def by_id(cinder: Cinder, ids: Sequence[str]) -> dict[str, Volume]:
    """Those that exist."""
    if cinder.admin:
        found = in_parallel(lambda batch: search(cinder, {"id": literal(list(batch))}), batches(ids, IDS_PER_REQUEST))
    else:
        found = in_parallel(lambda volume_id: _show(cinder, volume_id), ids)
    return {volume.id: volume for volumes in found for volume in volumes}


def look_up(cinder: Cinder, references: Iterable[str]) -> dict[str, list[Volume]]:
    """What each id or name matches, in every project that the credentials can see."""
    wanted = _tidy(references)
    found = by_id(cinder, [reference.lower() for reference in wanted if is_uuid(reference)])
    names = [reference for reference in wanted if reference.lower() not in found]
    named = dict(zip(names, in_parallel(lambda name: _named(cinder, name), names)))
    return {reference: named[reference] if reference in named else [found[reference.lower()]] for reference in wanted}


def refuse_ambiguity(matches: dict[str, list[Volume]]) -> None:
    problems = [
        f"{name!r} matches " + ", ".join(f"{volume.id} (project {volume.project_id})" for volume in volumes)
        for name, volumes in matches.items()
        if len(volumes) > 1
    ]
    if problems:
        raise InvalidInput(f"A volume name is ambiguous: {'; '.join(problems)}. Give the id. Nothing was changed.")


def _tidy(references: Iterable[str]) -> list[str]:
    wanted = list(dict.fromkeys(reference.strip() for reference in references))
    if len(wanted) > MAX_REFERENCES:
        raise InvalidInput(f"volumes has {len(wanted)} entries. Give at most {MAX_REFERENCES} in one task.")
    if not all(0 < len(reference) <= MAX_NAME_LENGTH for reference in wanted):
        raise InvalidInput(
            f"volumes has an entry that is empty or over {MAX_NAME_LENGTH} characters. Give a list of ids or names."
        )
    return wanted


def _named(cinder: Cinder, name: str) -> list[Volume]:
    # The database compares names without regard to case or accents.
    return [volume for volume in search(cinder, {"name": name}) if volume.name == name]


def _show(cinder: Cinder, volume_id: str) -> list[Volume]:
    try:
        return [Volume.parse(cinder.get(f"volumes/{volume_id}")["volume"])]
    except NotFound:
        return []
