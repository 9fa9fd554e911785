from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._api.diagnosis import Survey, diagnose
from ansible_collections.rollout.cinder.plugins.module_utils._api.liveness import Abandoned, Patience
from ansible_collections.rollout.cinder.plugins.module_utils._api.model import (
    BACKUP_STATUSES,
    Job,
    Service,
    Snapshot,
    Volume,
    implied_status,
)
from hypothesis import given, settings
from hypothesis import strategies as st

NOW = datetime(2026, 5, 1, tzinfo=timezone.utc)
JUST_NOW, HOUR_AGO, WEEK_AGO = (NOW - timedelta(seconds=seconds) for seconds in (70, 3600, 7 * 86400))
UP = Service("up", True, NOW, zone="nova")
LOST = Service("lost", False, HOUR_AGO, zone="nova")
SILENT = Service("silent", False, JUST_NOW, zone="nova")

MARKED = Volume("v", "data", "available", "backing-up", HOUR_AGO)
TARGET = replace(MARKED, backup_status="restoring-backup")
NEW = replace(MARKED, status="creating", backup_status=None)
CLONE = Volume("c", "backup-vol-v", "available", "backing-up", HOUR_AGO, copy_of="v")
SNAPSHOT = Snapshot("s", None, "backing-up", "v", HOUR_AGO)
BACKUP = Job("b", None, "creating", HOUR_AGO, "v", zone="nova", service=UP)
RESTORE = replace(BACKUP, status="restoring")


def lost(job, **changes):
    return replace(job, service=LOST, **changes)


def findings(*things, services=(UP, LOST), implied="available", addon=False, ended=(), **word):
    def of(kind):
        return [thing for thing in things if isinstance(thing, kind)]

    statuses = {volume.id: implied for volume in of(Volume)}
    survey = Survey(NOW, addon, services, of(Job), of(Volume), of(Snapshot), statuses, ended)
    return diagnose(survey, Patience(), Abandoned(**word))


def verdicts(*things, **options):
    return {found.id: (found.code, found.target) for found in findings(*things, **options)}


FREED = ("orphaned", "available")
DEAD_BACKUP = ("dead_backup", "error")
DEAD_RESTORE = ("dead_restore", "available")
LOCKED = ("interrupted_restore", "error_restoring")
UNKNOWN = ("job_unknown", None)
LEFTOVER = ("leftover_copy", None)

CASES = {
    "a running backup and its clone": ([BACKUP, MARKED, CLONE], {}),
    "a snapshot's backup leaves the volume unmarked": ([replace(BACKUP, snapshot_id="s"), SNAPSHOT, CLONE], {}),
    "a running restore": ([RESTORE, TARGET], {}),
    "a volume being created from a backup": ([RESTORE, NEW], {}),
    "a volume being created from something else": ([NEW], {}),
    "a backup queued behind others": ([replace(BACKUP, picked_up=False, has_container=False), MARKED], {}),
    "a backup queued at the scheduler": ([replace(BACKUP, scheduled=False, service=None, picked_up=False), MARKED], {}),
    "a disabled service still works": ([replace(BACKUP, service=replace(UP, enabled=False)), MARKED], {}),
    "marked before its backup is recorded": ([replace(MARKED, since=JUST_NOW)], {"v": ("too_recent", None)}),
    "marked by a backup that was reset or deleted": ([MARKED, CLONE], {"v": UNKNOWN}),
    "marked by a backup that is being force-deleted": (
        [lost(BACKUP, status="deleting"), replace(MARKED, owner="b")],
        {"b": ("dead_delete", "error"), "v": UNKNOWN},
    ),
    "marked by another backup than the dead one": (
        [lost(BACKUP), replace(MARKED, owner="b2")],
        {"b": DEAD_BACKUP, "v": UNKNOWN},
    ),
    "a stranded snapshot": ([SNAPSHOT, CLONE], {"s": UNKNOWN}),
    "a lost host's backup of a snapshot": ([lost(BACKUP, snapshot_id="s"), SNAPSHOT], {"b": DEAD_BACKUP, "s": FREED}),
    "a snapshot's backup does not explain the volume": ([replace(BACKUP, snapshot_id="s"), MARKED], {"v": UNKNOWN}),
    "a restore from its backup does not explain the volume": (
        [replace(RESTORE, volume_id="w"), MARKED],
        {"v": UNKNOWN},
    ),
    "a clone without a backup": ([CLONE], {"c": LEFTOVER}),
    "a half-made clone": ([replace(CLONE, status="creating", backup_status=None)], {"c": LEFTOVER}),
    "a temporary snapshot without a backup": ([replace(SNAPSHOT, status="available", temporary=True)], {"s": LEFTOVER}),
    "a lost host's backup": ([lost(BACKUP), MARKED, CLONE], {"b": DEAD_BACKUP, "v": FREED}),
    "a removed host's backup": ([replace(BACKUP, service=None), MARKED], {"b": ("host_removed", None)}),
    "a dead backup of a deleted volume": ([lost(BACKUP)], {"b": DEAD_BACKUP}),
    "a dead backup beside a live one": ([lost(BACKUP), replace(BACKUP, id="b2"), MARKED], {"b": DEAD_BACKUP}),
    "a lost host's restore": ([lost(RESTORE), TARGET], {"b": DEAD_RESTORE, "v": LOCKED}),
    "a lost host's new volume": ([lost(RESTORE), NEW], {"b": DEAD_RESTORE, "v": ("interrupted_restore", "error")}),
    "a restore whose target was reset": (
        [lost(RESTORE, volume_id=None)],
        {"b": ("dead_restore_without_target", "available")},
    ),
    "a target without a restore": ([TARGET], {"v": UNKNOWN}),
    "a lost host's deletion": ([lost(BACKUP, status="deleting")], {"b": ("dead_delete", "error")}),
    "sent to a lost host": ([lost(BACKUP, picked_up=False), MARKED], {"b": ("never_picked_up", None), "v": FREED}),
    "no live service in the zone": ([lost(BACKUP, zone="edge")], {"b": ("no_backup_service", None)}),
    "a silent host that nobody named": ([replace(BACKUP, service=SILENT), MARKED], {"b": ("host_silent", None)}),
    "cinder-volume never called back": (
        [replace(BACKUP, has_container=False), MARKED],
        {"b": ("awaiting_device", None)},
    ),
    "age alone": ([replace(BACKUP, since=WEEK_AGO), MARKED], {"b": ("long_running", None)}),
    "a restore that really failed": (
        [replace(MARKED, backup_status="error_restoring")],
        {"v": ("failed_restore", None)},
    ),
    "a null status": ([replace(NEW, status=None)], {"v": ("wrong_status", "available")}),
    "in-use without an attachment": ([replace(NEW, status="in-use")], {"v": ("wrong_status", "available")}),
}


@pytest.mark.parametrize("addon", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_diagnosis(case, addon):
    things, expected = CASES[case]
    assert verdicts(*things, addon=addon, hosts={"lost"}) == expected


def test_a_cloud_without_a_backup_service_is_told_that_the_api_cannot_help():
    (finding,) = findings(replace(BACKUP, service=None, zone=None), services=[], backups={"b"})
    assert (finding.action, "the API cannot reset it" in finding.diagnosis) == ("manual", True)


def test_a_failed_backup_blocks_only_stock_cinder():
    failed = replace(MARKED, backup_status="error_backing-up")
    assert verdicts(failed, implied="in-use") == {"v": ("blocked_by_failed_backup", "in-use")}
    assert verdicts(failed, addon=True) == {"v": ("failed_backup", None)}


def test_abandoning_needs_age_too():
    consent = {"backups": {"b"}}
    assert verdicts(BACKUP, MARKED, **consent) == {"b": DEAD_BACKUP, "v": FREED}
    assert verdicts(replace(BACKUP, since=JUST_NOW), MARKED, **consent) == {"b": ("too_recent", None)}


@pytest.mark.parametrize(
    ("attachments", "status"),
    [([], "available"), (["reserved"], "reserved"), (["reserved", "attached"], "in-use"), (["detached"], "available")],
)
def test_the_status_comes_from_the_attachments(attachments, status):
    assert verdicts(MARKED, implied=implied_status(attachments), volumes={"v"}) == {"v": ("orphaned", status)}


def test_a_mark_goes_once_its_owners_service_has_recorded_the_end():
    assert verdicts(replace(MARKED, owner="b"), addon=True, ended={"b"}) == {"v": FREED}


@pytest.mark.parametrize(
    ("things", "word", "fixed"),
    [
        ([lost(BACKUP), MARKED], ("abandon_hosts", "lost"), {"b": DEAD_BACKUP, "v": FREED}),
        ([replace(BACKUP, service=None), MARKED], ("abandon", "b"), {"b": DEAD_BACKUP, "v": FREED}),
        ([replace(BACKUP, since=WEEK_AGO), MARKED], ("abandon", "b"), {"b": DEAD_BACKUP, "v": FREED}),
        ([replace(MARKED, owner="b")], ("abandon", "b"), {"v": FREED}),
        ([MARKED], ("abandon_volumes", "v"), {"v": FREED}),
        ([TARGET], ("abandon_volumes", "v"), {"v": LOCKED}),
        ([SNAPSHOT], ("abandon_volumes", "v"), {"s": FREED}),
    ],
)
def test_what_lacks_proof_asks_for_the_word_that_settles_it(things, word, fixed):
    (finding,) = findings(*things)
    assert (finding.action, finding.word) == ("manual", word)
    field = {"abandon": "backups", "abandon_hosts": "hosts", "abandon_volumes": "volumes"}[word[0]]
    assert verdicts(*things, **{field: {word[1]}}) == fixed


times = st.sampled_from([JUST_NOW, HOUR_AGO, WEEK_AGO])
volume_ids = st.sampled_from(["v1", "v2", "v3"])
any_volumes = st.lists(
    st.builds(
        Volume,
        id=volume_ids,
        name=st.sampled_from([None, "{id}"]),
        status=st.sampled_from([None, "available", "in-use", "creating", "error"]),
        backup_status=st.sampled_from([None, *BACKUP_STATUSES]),
        since=times,
        owner=st.sampled_from([None, "b1", "b4"]),
        copy_of=st.none() | volume_ids,
    ),
    unique_by=lambda volume: volume.id,
)
any_jobs = st.lists(
    st.builds(
        Job,
        id=st.sampled_from(["b1", "b2", "b3"]),
        name=st.none(),
        status=st.sampled_from(["creating", "restoring", "deleting"]),
        since=times,
        volume_id=volume_ids,
        service=st.sampled_from([UP, LOST, SILENT, None]),
        scheduled=st.booleans(),
        picked_up=st.booleans(),
        has_container=st.booleans(),
    ),
    unique_by=lambda job: job.id,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(any_volumes, any_jobs, st.booleans())
def test_no_fix_harms_live_work_or_frees_partial_data(volumes, jobs, addon):
    found = findings(*volumes, *jobs, addon=addon, hosts={"lost", "up"}, volumes={"v1"})
    targets = {each.id: each.target for each in found if each.action == "reset"}
    for job in jobs:
        if job.service != LOST or not job.scheduled or job.since == JUST_NOW:
            assert not {job.id, job.holds} & targets.keys()
        if job.status != "restoring":
            assert targets.get(job.id) != "available"
    for volume in volumes:
        if volume.copy_of or volume.since == JUST_NOW:
            assert volume.id not in targets
        if volume.backup_status in ("restoring-backup", "error_restoring"):
            assert targets.get(volume.id) in (None, "error_restoring")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(any_volumes, any_jobs, st.booleans())
def test_without_a_word_no_job_and_no_jobs_mark_is_touched(volumes, jobs, addon):
    for found in findings(*volumes, *jobs, addon=addon):
        if found.resource == "backup" or found.status in ("backing-up", "restoring-backup"):
            assert found.action != "reset"
            assert not found.stuck
