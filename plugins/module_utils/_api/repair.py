"""Surveys, diagnoses, looks a second time, and applies the safe fixes."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from .changes import Change, apply_changes
from .client import Cinder
from .command_line import Invocation
from .diagnosis import Survey, diagnose
from .errors import CloudError, InvalidInput
from .findings import RESET, Finding
from .liveness import Abandoned, Patience, job_state
from .model import ERROR_RESTORING, age
from .parallel import in_parallel
from .results import RepairResult
from .survey import take_survey
from .volumes import is_uuid, look_up, refuse_ambiguity
from .word import check_word

DEFAULT_SECOND_LOOK_AFTER = 15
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


@dataclass(frozen=True)
class Request:
    """The module's options, as they were typed."""

    volumes: Sequence[str] | None = None
    patience: Patience = field(default_factory=Patience)
    abandon: Sequence[str] = ()
    abandon_hosts: Sequence[str] = ()
    abandon_volumes: Sequence[str] = ()
    second_look_after: int = DEFAULT_SECOND_LOOK_AFTER
    cloud: str | None = None
    clouds_file: str | None = None


def repair(cinder: Cinder, request: Request, *, dry_run: bool) -> RepairResult:
    cinder.require_admin("look at every project's backups and repair them")
    patience = request.patience
    abandoned = Abandoned(
        backups=frozenset(backup_id.strip().lower() for backup_id in request.abandon),
        hosts=frozenset(host.strip().lower() for host in request.abandon_hosts),
        volumes=frozenset(_volume_ids(cinder, request.abandon_volumes, "abandon_volumes", deleted_too=False)),
    )
    scope = None if request.volumes is None else _volume_ids(cinder, request.volumes, "volumes", deleted_too=True)
    invocation = Invocation(request.cloud, request.clouds_file, patience.min_age, scoped=scope is not None)

    def look() -> tuple[Survey, list[Finding]]:
        survey = take_survey(cinder, abandoned.hosts)
        findings = diagnose(survey, patience, abandoned)
        return survey, [found for found in findings if scope is None or found.volume_id in scope]

    survey, findings = look()
    check_word(cinder, survey, abandoned)
    fixes = [finding for finding in findings if finding.action == RESET]
    errors: dict[str, str] = {}
    if fixes and not dry_run:
        time.sleep(request.second_look_after)
        seen_before = {finding.identity for finding in fixes}
        survey, findings = look()
        fixes = [finding for finding in findings if finding.identity in seen_before]
        errors = _apply(cinder, survey, fixes)
    done = {fix.id: fix for fix in fixes if fix.id not in errors}
    result: RepairResult = {
        "changed": bool(done),
        "addon": cinder.addon,
        "limitations": [] if cinder.addon else [_STOCK_LIMITATION],
        "findings": [
            finding.report(
                survey.now,
                command=invocation.command(finding),
                applied=finding.id in done and not dry_run,
                error=errors.get(finding.id),
            )
            for finding in findings
        ],
        "jobs": [
            {
                "id": job.id,
                "operation": job.operation,
                "volume_id": job.volume_id,
                "host": job.service.host if job.service else None,
                "age": age(job.since, survey.now),
                "state": job_state(job, survey.now, patience, abandoned),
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
        result["failed"] = True
        result["msg"] = f"{len(errors)} of {len(fixes)} fixes failed. The first, {first_id}: {reason}"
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
    # live host and ends its flight, after which the operator's word about that host no longer covers its volume.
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


def _volume_ids(cinder: Cinder, references: Sequence[str], option: str, *, deleted_too: bool) -> set[str]:
    """With `deleted_too`, an id may match nothing: a deleted volume's backup can still be stuck."""
    matches = look_up(cinder, references)
    refuse_ambiguity(matches)
    unknown = [name for name, found in matches.items() if not found and not (deleted_too and is_uuid(name))]
    if unknown:
        raise InvalidInput(f"No volume has the id or name {', '.join(map(repr, unknown))}. Correct `{option}`.")
    return {found[0].id if found else reference.lower() for reference, found in matches.items()}
