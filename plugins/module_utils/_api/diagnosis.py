"""Decides what is stuck, and what the safe fix is. Pure."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from .findings import KINDS, Finding, Word, duration
from .liveness import DEAD, STALLED, Abandoned, Patience, awaits_device, host_is_down, job_state
from .model import BACKING_UP, ERROR_BACKING_UP, ERROR_RESTORING, RESTORING, Job, Service, Snapshot, Volume, age


class Verdict(NamedTuple):
    code: str
    target: str | None = None  # The status to reset to.
    word: Word | None = None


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
    ended: Collection[str] = ()  # Owners of marks, whose own backup service has recorded that their job is over.


def diagnose(survey: Survey, patience: Patience, abandoned: Abandoned) -> list[Finding]:
    judge = _Judge(survey, patience, abandoned)
    findings = [
        *map(judge.volume, survey.volumes),
        *map(judge.snapshot, survey.snapshots),
        *map(judge.job, survey.jobs),
    ]
    return [finding for finding in findings if finding]


class _Judge:
    def __init__(self, survey: Survey, patience: Patience, abandoned: Abandoned) -> None:
        self.survey, self.patience, self.abandoned = survey, patience, abandoned
        self.states = {job.id: job_state(job, survey.now, patience, abandoned) for job in survey.jobs}
        self.held = {job.holds for job in survey.jobs if self.states[job.id] != DEAD}
        self.dead_holders = {job.id: job.holds for job in survey.jobs if self.states[job.id] == DEAD}
        self.restore_targets = {job.volume_id for job in survey.jobs if job.operation == "restore"}
        # A dead job's copy counts too: the reset of its backup deletes it. So does that of a job which shows only
        # by its mark.
        self.copied = {
            *(job.volume_id for job in survey.jobs if job.operation == "backup"),
            *(volume.id for volume in survey.volumes if volume.backup_status == BACKING_UP),
            *(each.volume_id for each in survey.snapshots if each.status == BACKING_UP and not each.temporary),
        }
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
            return Verdict("failed_restore")
        if volume.backup_status == ERROR_BACKING_UP:
            if self.survey.addon:
                return Verdict("failed_backup")
            return self._once_old(volume, Verdict("blocked_by_failed_backup", released))
        if volume.backup_status == RESTORING:
            return self._once_job_is_gone(volume, Verdict("interrupted_restore", ERROR_RESTORING))
        if volume.backup_status == BACKING_UP:
            return self._once_job_is_gone(volume, Verdict("orphaned", released))
        if volume.status == "creating" and volume.id in self.restore_targets:
            return self._once_old(volume, Verdict("interrupted_restore", "error"))
        if volume.status in (None, "in-use") and volume.status != implied:
            return self._once_old(volume, Verdict("wrong_status", implied))
        return None

    def snapshot(self, snapshot: Snapshot) -> Finding | None:
        if snapshot.temporary:
            return self._copy(snapshot, snapshot.status, snapshot.volume_id)
        if snapshot.status != BACKING_UP or snapshot.id in self.held:
            return None
        verdict = self._once_job_is_gone(snapshot, Verdict("orphaned", "available"))
        return self._finding(verdict, snapshot, snapshot.status, snapshot.volume_id)

    def _once_job_is_gone(self, marked: Volume | Snapshot, fix: Verdict) -> Verdict:
        """That no job is in flight proves nothing: a backup that was reset or force-deleted goes on copying."""
        volume_id, owner = (marked.id, marked.owner) if isinstance(marked, Volume) else (marked.volume_id, None)
        if owner:
            named = owner in self.abandoned.backups or self.dead_holders.get(owner) == marked.id
            gone, word = named or owner in self.survey.ended, Word("abandon", owner)
        else:
            gone, word = marked.id in self.dead_holders.values(), Word("abandon_volumes", volume_id)
        gone = gone or volume_id in self.abandoned.volumes
        return self._once_old(marked, fix if gone else Verdict("job_unknown", word=word))

    def job(self, job: Job) -> Finding | None:
        host = job.service.host if job.service else "its host"
        heard_at = job.service and job.service.heard_at
        return self._finding(
            self._job_verdict(job),
            job,
            job.status,
            job.volume_id,
            operation=job.operation,
            host=host,
            silence=f" for {duration(age(heard_at, self.survey.now))}" if heard_at else "",
            cause="the operator abandoned it" if job.id in self.abandoned.backups else f"the operator abandoned {host}",
            activity="running" if job.picked_up else "queued",
            service=f"cinder-backup on {host}" if job.scheduled else "cinder-scheduler",
        )

    def _job_verdict(self, job: Job) -> Verdict | None:
        if self.states[job.id] == STALLED:
            if not host_is_down(job):
                code = "awaiting_device" if awaits_device(job) else "long_running"
                return Verdict(code, word=Word("abandon", job.id))
            if job.service:
                return Verdict("host_silent", word=Word("abandon_hosts", job.service.host))
            return Verdict("host_removed", word=Word("abandon", job.id))
        if self.states[job.id] != DEAD:
            return Verdict("too_recent") if self.abandoned.includes(job) else None
        if not (job.zone in self.live_zones if job.zone else self.live_zones):
            return Verdict("no_backup_service")
        if not job.picked_up:
            return Verdict("never_picked_up")
        if job.operation == "restore":
            return Verdict("dead_restore" if job.volume_id else "dead_restore_without_target", "available")
        # Never `available`: a reset verifies no data.
        return Verdict(f"dead_{job.operation}", "error")

    def _copy(self, copy: Volume | Snapshot, status: str | None, source: str) -> Finding | None:
        if source in self.copied or status == "deleting" or not self._is_old(copy):
            return None
        command = "volume" if isinstance(copy, Volume) else "volume snapshot"
        return self._finding(Verdict("leftover_copy"), copy, status, source, command=command)

    def _is_old(self, resource: Volume | Snapshot) -> bool:
        return age(resource.since, self.survey.now) >= self.patience.min_age

    def _once_old(self, resource: Volume | Snapshot, verdict: Verdict) -> Verdict:
        return verdict if self._is_old(resource) else Verdict("too_recent")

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
        code, target, word = verdict
        elapsed = duration(age(subject.since, self.survey.now))
        facts = {"id": subject.id, "status": status or "null", "volume_id": volume_id, "target": target, **words}
        kind = KINDS[code]
        remedy = kind.remedy and kind.remedy.format(**facts)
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
            remedy=f"{remedy}, repair again with {word.value} in `{word.option}`." if word else remedy,
            word=word,
        )
