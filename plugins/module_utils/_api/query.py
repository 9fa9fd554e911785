"""Answers backup_status_info."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from .client import Cinder
from .errors import InvalidInput
from .model import BACKING_UP, BACKUP_STATUSES, NONE, RESTORING, Volume, age, canonical_id
from .parallel import in_parallel
from .results import InfoResult, ListedVolume
from .volumes import backup_status_filter, literal, look_up, overview, search

_STOCK_LIMITATION = (
    "Without the backup_status add-on, `status` is inferred from the attachments while a backup status hides it, and "
    "the time in that state counts from the volume's last change of any kind."
)


@dataclass(frozen=True)
class Selection:
    volumes: Sequence[str] | None = None
    backup_status: Sequence[str] | None = None
    project: str | None = None
    all_projects: bool = False
    older_than: int | None = None


def find_volumes(cinder: Cinder, selection: Selection) -> InfoResult:
    now = cinder.api.now()
    if selection.all_projects:
        cinder.require_admin("list every project's volumes")
    project_id = None if selection.project is None else _project_id(cinder, selection.project.strip())
    wanted = [*BACKUP_STATUSES, NONE] if selection.backup_status is None else list(selection.backup_status)
    if selection.older_than is not None:
        wanted = [value for value in wanted if value != NONE]

    missing: list[str] = []
    if selection.volumes is None:
        found = _search(cinder, selection, wanted, project_id, now) if wanted else []
    else:
        matches = look_up(cinder, selection.volumes)
        missing = [reference for reference, volumes in matches.items() if not volumes]
        unique = {volume.id: volume for volumes in matches.values() for volume in volumes}
        found = [volume for volume in unique.values() if not project_id or volume.project_id in (project_id, None)]
    volumes = [
        volume
        for volume in found
        if (volume.backup_status or NONE) in wanted and age(volume.since, now) >= (selection.older_than or 0)
    ]
    owners = {} if cinder.addon else _owners(cinder, volumes)
    return {
        "changed": False,
        "addon": cinder.addon,
        "limitations": [] if cinder.addon else [_STOCK_LIMITATION],
        "volumes": [_row(volume, volume.owner or owners.get(volume.id), now) for volume in volumes],
        "missing": missing,
        "warnings": [f"No volume has the id or name {', '.join(map(repr, missing))}."] if missing else [],
    }


def compile_query(expression: str) -> Callable[[list[ListedVolume]], object]:
    """Fails on a syntax error now, before the listing that may take minutes."""
    try:
        import jmespath
        from jmespath.exceptions import JMESPathError
    except ImportError:
        raise InvalidInput("`query` needs jmespath. Install the collection's requirements.txt.") from None

    def explained(step: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return step(argument)
        except (JMESPathError, TypeError) as error:
            raise InvalidInput(f"`query` fails as JMESPath over the list of volumes. Correct it. {error}") from None

    compiled = explained(jmespath.compile, expression)
    return lambda volumes: explained(compiled.search, volumes)


def _search(
    cinder: Cinder, selection: Selection, wanted: Sequence[str], project_id: str | None, now: datetime
) -> list[Volume]:
    filters = backup_status_filter(cinder, wanted)
    in_project = bool(project_id) and cinder.admin
    if cinder.addon and (selection.all_projects or in_project):
        found = overview(cinder, {**filters, "project_id": project_id})
        if found is not None:
            return found
    if in_project:
        filters["project_id"] = literal(project_id)
    if selection.older_than and cinder.admin and not cinder.addon:
        filters["updated_at"] = f"lte:{now - timedelta(seconds=selection.older_than):%Y-%m-%dT%H:%M:%S}"
    return search(cinder, filters, all_projects=selection.all_projects or in_project)


def _project_id(cinder: Cinder, project: str) -> str | None:
    if not project:
        raise InvalidInput("`project` is empty. Give a project's id or name, or leave it out.")
    own_id, own_name = cinder.api.own_project()
    if project == own_id or (project == own_name and not cinder.admin):
        return own_id
    cinder.require_admin("list another project's volumes")
    if re.fullmatch(r"[0-9a-fA-F]{32}", project):
        return project.lower()  # Not looked up: volumes outlive their project.
    matches = cinder.api.projects_named(project)
    if len(matches) != 1:
        listed = ", ".join(f"{match['id']} (domain {match['domain_id']})" for match in matches) or "no project"
        raise InvalidInput(f"The project name {project!r} matches {listed}. Give the project's id.")
    return matches[0]["id"]


def _owners(cinder: Cinder, volumes: Sequence[Volume]) -> dict[str, str]:
    # Backwards compatibility: stock Cinder 25 to 29 records no owner, so ask the backups. Goes with stock support.
    owners = {}
    backing_up = {volume.id for volume in volumes if volume.backup_status == BACKING_UP}
    if backing_up:
        for row in cinder.backups({"status": "creating"}):
            volume_id = canonical_id(row["volume_id"])
            if volume_id in backing_up and not row["snapshot_id"]:
                owners[volume_id] = row["id"]
    targets = [volume.id for volume in volumes if volume.backup_status == RESTORING]
    restores = {"status": "restoring"}
    if targets and cinder.admin and cinder.backup_ids(restores):
        sources = in_parallel(lambda target: cinder.backup_ids({**restores, "restore_volume_id": target}), targets)
        owners.update((target, min(ids)) for target, ids in zip(targets, sources) if ids)
    return owners


def _row(volume: Volume, owner: str | None, now: datetime) -> ListedVolume:
    marked = volume.backup_status is not None
    return {
        "id": volume.id,
        "name": volume.name,
        "status": volume.status,
        "backup_status": volume.backup_status,
        "backup_status_since": f"{volume.since:%Y-%m-%dT%H:%M:%SZ}" if marked else None,
        "backup_status_age": age(volume.since, now) if marked else None,
        "backup_status_owner": owner,
        "temporary": volume.copy_of is not None,
        "project_id": volume.project_id,
        "size": volume.size,
        "host": volume.host,
    }
