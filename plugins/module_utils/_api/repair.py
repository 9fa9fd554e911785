"""Surveys, diagnoses, looks a second time, and applies the safe fixes."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

from .changes import Change, apply_changes
from .client import Cinder
from .diagnosis import Survey, diagnose
from .errors import CloudError, InvalidInput, NotFound
from .findings import RESET, Finding
from .liveness import Patience, job_state
from .model import ERROR_RESTORING, age
from .parallel import in_parallel
from .survey import take_survey
from .volumes import is_uuid, look_up, refuse_ambiguity

RESET_TIMEOUT = 30
POLL_INTERVAL = 0.3

_STOCK_LIMITATION = (
    "Without the backup_status add-on, a reset is not atomic with the check before it, and ages count from a "
    "resource's last change of any kind."
)
_RESET_REMEDY = (
    "Start the backup's own service, which cleans up after itself. Another one can reset it only if it runs the "
    "same backup driver and backup_use_same_host is false."
)


def repair(
    cinder: Cinder, patience: Patience, *, volumes: Sequence[str] | None, second_look_after: int, dry_run: bool
) -> dict[str, Any]:
    cinder.require_admin("look at every project's backups and repair them")
    _check_backups_exist(cinder, sorted(patience.abandon))
    scope = None if volumes is None else _volume_ids(cinder, volumes)

    def look() -> tuple[Survey, list[Finding]]:
        survey = take_survey(cinder)
        return survey, [found for found in diagnose(survey, patience) if scope is None or found.volume_id in scope]

    survey, findings = look()
    fixes = [finding for finding in findings if finding.action == RESET]
    errors: dict[str, str] = {}
    if fixes and not dry_run:
        time.sleep(second_look_after)
        seen_before = {finding.identity for finding in fixes}
        survey, findings = look()
        fixes = [finding for finding in findings if finding.identity in seen_before]
        errors = _apply(cinder, survey, fixes)
    done = {fix.id: fix for fix in fixes if fix.id not in errors}
    result = {
        "changed": bool(done),
        "addon": cinder.addon,
        "limitations": [] if cinder.addon else [_STOCK_LIMITATION],
        "findings": [
            {
                **finding.report(survey.now),
                "applied": finding.id in done and not dry_run,
                "error": errors.get(finding.id),
            }
            for finding in findings
        ],
        "jobs": [
            {
                "id": job.id,
                "operation": job.operation,
                "volume_id": job.volume_id,
                "host": job.service and job.service.host,
                "age": age(job.since, survey.now),
                "state": job_state(job, survey.now, patience),
            }
            for job in survey.jobs
            if scope is None or job.volume_id in scope
        ],
        "diff": {
            "before": {f"{fix.resource} {fix.id}": fix.status for fix in done.values()},
            "after": {f"{fix.resource} {fix.id}": fix.target for fix in done.values()},
        },
    }
    if errors:
        first_id, reason = next(iter(errors.items()))
        result.update(failed=True, msg=f"{len(errors)} of {len(fixes)} fixes failed. The first, {first_id}: {reason}")
    return result


def _apply(cinder: Cinder, survey: Survey, fixes: Sequence[Finding]) -> dict[str, str]:
    volumes = {volume.id: volume for volume in survey.volumes}
    changes = [
        Change(volumes[fix.id], ERROR_RESTORING, None)
        if fix.target == ERROR_RESTORING
        else Change(volumes[fix.id], None, fix.target)
        for fix in fixes
        if fix.resource == "volume"
    ]
    # Snapshots have no compare-and-set, so they go while the look is fresh. Backups go last: a reset moves one to a
    # live host, which erases the proof that its job is dead.
    errors = _reset_all(cinder, [fix for fix in fixes if fix.resource == "snapshot"])
    errors.update(apply_changes(cinder, changes))
    backups = [fix for fix in fixes if fix.resource == "backup"]
    held_back = {fix.id: "Not tried, since its volume's fix failed." for fix in backups if fix.volume_id in errors}
    return {**errors, **held_back, **_reset_all(cinder, [fix for fix in backups if fix.id not in held_back])}


def _reset_all(cinder: Cinder, fixes: Sequence[Finding]) -> dict[str, str]:
    outcomes = in_parallel(lambda fix: _reset(cinder, fix), fixes)
    return {fix.id: outcome for fix, outcome in zip(fixes, outcomes) if outcome}


def _reset(cinder: Cinder, fix: Finding) -> str | None:
    """Reset a snapshot or a backup, and say why if that failed."""
    collection = f"{fix.resource}s"

    def status() -> str:
        return cinder.get(f"{collection}/{fix.id}")[fix.resource]["status"]

    remedy = f" {_RESET_REMEDY}" if fix.resource == "backup" else ""
    try:
        current = status()
        if current != fix.status:
            return None if current == fix.target else f"It became {current} while the task ran, and was left alone."
        cinder.act(collection, fix.id, "os-reset_status", status=fix.target)
        deadline = time.monotonic() + RESET_TIMEOUT
        while fix.resource == "backup" and status() == fix.status:  # A backup's reset is asynchronous.
            if time.monotonic() > deadline:
                return f"Cinder accepted the reset, but had not carried it out after {RESET_TIMEOUT} s.{remedy}"
            time.sleep(POLL_INTERVAL)
    except CloudError as error:
        return f"{error}{remedy}"
    return None


def _volume_ids(cinder: Cinder, references: Sequence[str]) -> set[str]:
    matches = look_up(cinder, references)
    refuse_ambiguity(matches)
    # An id that matches nothing may be that of a deleted volume, whose backup can still be stuck.
    unknown = [reference for reference, found in matches.items() if not found and not is_uuid(reference)]
    if unknown:
        raise InvalidInput(f"No volume is named {', '.join(map(repr, unknown))}. Correct `volumes`.")
    return {found[0].id if found else reference.lower() for reference, found in matches.items()}


def _check_backups_exist(cinder: Cinder, backup_ids: Sequence[str]) -> None:
    def check(backup_id: str) -> None:
        problem = InvalidInput(f"No backup has the id {backup_id!r}. Give `abandon` the ids from the findings.")
        if not is_uuid(backup_id):
            raise problem
        try:
            cinder.get(f"backups/{backup_id}")
        except NotFound:
            raise problem from None

    in_parallel(check, backup_ids)
