"""Decides what is stuck, and what the safe fix is. Pure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from .findings import KINDS, Finding, duration
from .liveness import DEAD, STALLED, Patience, awaits_device, host_is_down, host_is_lost, job_state
from .model import BACKING_UP, ERROR_BACKING_UP, ERROR_RESTORING, RESTORING, Job, Service, Snapshot, Volume, age

Verdict = tuple[str, "str | None"]  # A finding's code, and the status to reset to.


@dataclass(frozen=True)
class Survey:
    """All that could be stuck. Healthy, idle resources are not in it."""

    now: datetime
    addon: bool
    services: Sequence[Service] = ()
    jobs: Sequence[Job] = ()
    volumes: Sequence[Volume] = ()
    snapshots: Sequence[Snapshot] = ()
    implied: Mapping[str, str] = field(default_factory=dict)  # By volume, the status that its attachments imply.


def diagnose(survey: Survey, patience: Patience) -> list[Finding]:
    judge = _Judge(survey, patience)
    findings = [
        *map(judge.volume, survey.volumes),
        *map(judge.snapshot, survey.snapshots),
        *map(judge.job, survey.jobs),
    ]
    return [finding for finding in findings if finding]


class _Judge:
    def __init__(self, survey: Survey, patience: Patience) -> None:
        self.survey, self.patience = survey, patience
        self.states = {job.id: job_state(job, survey.now, patience) for job in survey.jobs}
        self.held = {job.holds for job in survey.jobs if self.states[job.id] != DEAD}
        self.restore_targets = {job.volume_id for job in survey.jobs if job.operation == "restore"}
        # A dead job's copy counts too: the reset of its backup deletes it.
        self.copied = {job.volume_id for job in survey.jobs if job.operation == "backup"}
        self.live_zones = {service.zone for service in survey.services if service.up and service.enabled}

    def volume(self, volume: Volume) -> Finding | None:
        status = volume.backup_status or volume.status
        if volume.copy_of:
            return self._copy(volume, status, volume.copy_of)
        if volume.id in self.held:
            return None
        return self._finding(self._volume_verdict(volume), volume, status, volume.id)

    def _volume_verdict(self, volume: Volume) -> Verdict | None:
        implied = self.survey.implied[volume.id]
        # The add-on keeps the real status apart, and a release leaves it alone.
        released = volume.status if self.survey.addon else implied
        if volume.backup_status == ERROR_RESTORING:
            return "failed_restore", None
        if volume.backup_status == ERROR_BACKING_UP:
            if self.survey.addon:
                return "failed_backup", None
            return self._once_old(volume, "blocked_by_failed_backup", released)
        if volume.backup_status == RESTORING:
            return self._once_old(volume, "interrupted_restore", ERROR_RESTORING)
        if volume.backup_status == BACKING_UP:
            return self._once_old(volume, "orphaned", released)
        if volume.status == "creating" and volume.id in self.restore_targets:
            return self._once_old(volume, "interrupted_restore", "error")
        if volume.status in (None, "in-use") and volume.status != implied:
            return self._once_old(volume, "wrong_status", implied)
        return None

    def snapshot(self, snapshot: Snapshot) -> Finding | None:
        if snapshot.temporary:
            return self._copy(snapshot, snapshot.status, snapshot.volume_id)
        if snapshot.status != BACKING_UP or snapshot.id in self.held:
            return None
        verdict = self._once_old(snapshot, "orphaned", "available")
        return self._finding(verdict, snapshot, snapshot.status, snapshot.volume_id)

    def job(self, job: Job) -> Finding | None:
        host = job.service.host if job.service else "its host"
        return self._finding(
            self._job_verdict(job),
            job,
            job.status,
            job.volume_id,
            operation=job.operation,
            host=host,
            cause=self._cause_of_death(job),
            activity="running" if job.picked_up else "queued",
            service=f"cinder-backup on {host}" if job.scheduled else "cinder-scheduler",
        )

    def _job_verdict(self, job: Job) -> Verdict | None:
        if self.states[job.id] == STALLED:
            if host_is_down(job):
                return "host_silent", None
            return "awaiting_device" if awaits_device(job) else "long_running", None
        if self.states[job.id] != DEAD:
            return None
        if not (job.zone in self.live_zones if job.zone else self.live_zones):
            return "no_backup_service", None
        if not job.picked_up:
            return "never_picked_up", None
        if job.operation == "restore":
            return "dead_restore" if job.volume_id else "dead_restore_without_target", "available"
        # Never `available`: a reset verifies no data.
        return f"dead_{job.operation}", "error"

    def _cause_of_death(self, job: Job) -> str:
        if not host_is_lost(job, self.survey.now, self.patience):
            return "the operator abandoned it"
        if not job.service:
            return "its backup service has been removed"
        silence = f" for {duration(age(job.service.heard_at, self.survey.now))}" if job.service.heard_at else ""
        return f"the backup service on {job.service.host} has been silent{silence}"

    def _copy(self, copy: Volume | Snapshot, status: str | None, source: str) -> Finding | None:
        if source in self.copied or status == "deleting" or not self._is_old(copy):
            return None
        command = "volume" if isinstance(copy, Volume) else "volume snapshot"
        return self._finding(("leftover_copy", None), copy, status, source, command=command)

    def _is_old(self, resource: Volume | Snapshot) -> bool:
        return age(resource.since, self.survey.now) >= self.patience.min_age

    def _once_old(self, resource: Volume | Snapshot, code: str, target: str | None) -> Verdict:
        return (code, target) if self._is_old(resource) else ("too_recent", None)

    def _finding(
        self,
        verdict: Verdict | None,
        subject: Volume | Snapshot | Job,
        status: str | None,
        volume_id: str | None,
        **words: str,
    ) -> Finding | None:
        if verdict is None:
            return None
        code, target = verdict
        elapsed = duration(age(subject.since, self.survey.now))
        facts = {"id": subject.id, "status": status or "null", "volume_id": volume_id, "target": target, **words}
        kind = KINDS[code]
        return Finding(
            code=code,
            resource={Volume: "volume", Snapshot: "snapshot", Job: "backup"}[type(subject)],
            id=subject.id,
            name=subject.name,
            status=status,
            volume_id=volume_id,
            since=subject.since,
            target=target,
            diagnosis=kind.diagnosis.format(duration=elapsed, **facts),
            remedy=kind.remedy and kind.remedy.format(**facts),
        )
