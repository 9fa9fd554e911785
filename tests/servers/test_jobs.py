"""What counts as a job, and whose it is, in Cinder's own tables."""

from datetime import datetime, timedelta, timezone

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._jobs import jobs_of
from ansible_collections.rollout.cinder.plugins.module_utils._names import KINDS


def ago(seconds):
    return datetime.now(timezone.utc) - timedelta(seconds=seconds)


def found(helper, kinds=KINDS):
    return {job["id"]: (job["resource"], job["kind"], job["hosts"]) for job in helper.jobs(list(kinds))}


def test_backups_restores_and_deletes_belong_to_their_host(helper, insert):
    for status in ("creating", "restoring", "deleting", "available", "error"):
        insert("backups", id=status, status=status, host="c1", created_at=ago(900), updated_at=ago(300))
    insert("backups", id="gone", status="deleting", host="c1", deleted=1)
    expected = dict.fromkeys(("creating", "restoring", "deleting"), ("backup", "backup", ["c1"]))
    assert (found(helper, ["backup"]), found(helper, ["volume", "api"])) == (expected, {})
    assert all(job["status"] == job["id"] and 299 <= job["age"] < 305 for job in helper.jobs(["backup"]))


def test_a_backup_without_a_host_is_any_schedulers_for_two_minutes(helper, insert):
    for name, status, age in (("new", "creating", 110), ("lost", "creating", 121), ("other", "deleting", 1)):
        insert("backups", id=name, status=status, created_at=ago(age))
    assert found(helper, ["scheduler"]) == {"new": ("backup", "scheduler", None)}
    jobs = helper.jobs(["scheduler"])
    assert (jobs_of("scheduler", ["any"], jobs, []), jobs_of("backup", ["any"], jobs, [])) == (jobs, [])


def test_work_on_volumes_snapshots_and_groups_belongs_to_their_backend(helper, insert):
    busy = "creating deleting downloading uploading extending retyping reverting managing unmanaging".split()  # noqa: SIM905
    for status in (*busy, "available", "in-use", "attaching", "backing-up", "error"):
        insert("volumes", id=status, status=status, host="c1@b#pool")
    for stage in ("starting", "migrating", "completing", "success", "target:x"):
        insert("volumes", id=stage, status="in-use", migration_status=stage, host="c1@b#pool")
    insert("volumes", id="unplaced", status="creating")
    insert("volumes", id="gone", status="deleting", host="c1@b#pool", deleted=1)
    for status in ("creating", "deleting", "updating", "available"):
        insert("snapshots", id=f"snapshot {status}", status=status, volume_id="available")
        insert("groups", id=f"group {status}", status=status, host="c1@b")
    others = ["snapshot creating", "snapshot deleting", "group creating", "group deleting", "group updating"]
    assert found(helper, ["volume"]) == {
        **dict.fromkeys((*busy, "starting", "migrating", "completing"), ("volume", "volume", ["c1@b"])),
        **{name: (name.split()[0], "volume", ["c1@b"]) for name in others},
    }
    assert found(helper, ["backup", "scheduler"]) == {}


@pytest.mark.parametrize(("recorded", "hosts"), [("creating", ["c2@b"]), ("deleting", ["c1@b", "c2@b"])])
def test_in_a_cluster_it_is_the_recorded_workers_or_else_every_members(helper, insert, recorded, hosts):
    for number, cluster in ((1, "k@b"), (2, "k@b"), (3, "other@b"), (4, None)):
        insert("services", id=number, binary="cinder-volume", host=f"c{number}@b", cluster_name=cluster)
    insert("volumes", id="v", status="creating", host="c1@b#pool", cluster_name="k@b#pool")
    insert("workers", resource_type="Volume", resource_id="v", status=recorded, service_id=2)
    assert found(helper) == {"v": ("volume", "volume", hosts)}
    jobs = helper.jobs(["volume"])
    assert [jobs_of("volume", [host], jobs, []) for host in ("c2@b", "c3@b")] == [jobs, []]
    assert jobs_of("volume", ["c2@b"], jobs, ["v"]) == []


def test_what_a_trial_has_left_is_no_job(helper, insert):
    for name in ("rollout-cinder-canary", "mine"):
        insert("volumes", id=f"v {name}", display_name=name, status="creating", host="c1@b#pool")
        insert("snapshots", id=f"s {name}", display_name=name, status="creating", volume_id=f"v {name}")
        insert("backups", id=f"b {name}", display_name=name, status="creating", host="c1")
    assert set(found(helper)) == {"v mine", "s mine", "b mine"}


def test_an_alter_counts_recent_jobs_even_before_they_are_placed(helper, insert):
    insert("volumes", id="new", status="creating", created_at=ago(0))
    insert("volumes", id="stuck", status="creating", created_at=ago(7200))
    insert("backups", id="running", status="creating", created_at=ago(0))
    assert helper.count_recent_jobs(3600) == 2
    assert not helper.database_server()["is_galera"]
