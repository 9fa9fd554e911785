from dataclasses import replace
from datetime import datetime, timezone

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._api.model import Job, Volume
from ansible_collections.rollout.cinder.plugins.module_utils._api.set_rules import Goal, refusal

THEN = datetime(2026, 5, 1, tzinfo=timezone.utc)
MARKED = Volume("v", None, "in-use", "backing-up", THEN)
EXTENDING = Volume("v", None, "extending", None, THEN)
JOB = Job("b", None, "creating", THEN, "v")


@pytest.mark.parametrize(
    ("volume", "job", "reason"),
    [
        (MARKED, JOB, "backup b owns it"),
        (replace(MARKED, copy_of="w"), None, "temporary clone"),
        (MARKED, None, "nothing proves that its job is gone"),
        (replace(MARKED, backup_status="restoring-backup"), None, "nothing proves that its job is gone"),
        (replace(MARKED, backup_status="error_restoring"), None, "may be partial"),
        (EXTENDING, None, "would lose"),
    ],
)
def test_force_overrides_a_guard(volume, job, reason):
    assert reason in refusal(volume, Goal("error_backing-up"), job, addon=False)
    assert refusal(volume, Goal("error_backing-up", force=True), job, addon=False) is None


def test_force_does_not_override_expected():
    assert "not the expected none" in refusal(MARKED, Goal(None, "none", force=True), None, addon=True)
    assert refusal(MARKED, Goal(None, "backing-up", force=True), None, addon=True) is None


def test_the_addon_locks_only_a_volume_at_rest():
    assert "needs available" in refusal(EXTENDING, Goal("backing-up", force=True), None, addon=True)
    assert refusal(EXTENDING, Goal("error_backing-up"), None, addon=True) is None


@pytest.mark.parametrize(("consumes_quota", "copy_of"), [(False, "w"), (True, None)])
def test_a_user_cannot_pass_a_volume_off_as_a_clone(consumes_quota, copy_of):
    row = {"id": "v", "name": "backup-vol-w", "status": "backing-up", "attachments": [], "size": 1}
    row.update(updated_at="2026-05-01T00:00:00.000000", consumes_quota=consumes_quota)
    assert Volume.parse(row) == Volume("v", "backup-vol-w", "available", "backing-up", THEN, copy_of=copy_of, size=1)
