"""The tests run in order. All but the first break the staged release on every host, and end on the old one."""

from contextlib import contextmanager

import pytest

from support import Cloud, Load, observe, on_host, sql
from support.hosts import until
from support.rollout import Playbook, rollback, upgrade

NEW_CODE = "/opt/cinder/releases/26/lib/python3.11/site-packages"
NAME = "rollout-cinder-canary"
# Saves the time of backing up a gigabyte, where that would show nothing.
NO_BACKUPS = "nova"
LATER = "/var/lib/cinder/later"


def raising(method, words):
    return f"def fail(*args, **kwargs):\n    raise RuntimeError({words!r})\n{method} = fail\n"


# The file, what is appended to it, what the run must say, and the users' jobs that a canary cannot help failing.
FROM_THE_START = {
    "an API that fails every authenticated request": (
        "memcache.py",
        "raise ImportError('No module named memcache')\n",
        ("The trial of cinder-api on", "The API answered 500 to GET volumes/detail", "No module named memcache"),
        set(),
    ),
    "a scheduler that places nothing": (
        "cinder/scheduler/filters/capabilities_filter.py",
        "CapabilitiesFilter.backend_passes = lambda *args: False\n",
        ("could not create a volume on the backend lab@", "Could not find any available weighted backend"),
        {"create"},
    ),
    "a volume driver whose snapshots fail": (
        "cinder_lab_driver.py",
        raising("FileDriver.create_snapshot", "the array has no such call"),
        ("could not take and delete a snapshot", "From the logs of cinder-volume on", "the array has no such call"),
        set(),
    ),
    "a backup service that cannot restore": (
        "cinder/backup/drivers/posix.py",
        raising("PosixBackupDriver.restore", "the chunk is in another format"),
        ("could not restore a backup in the zone nova", "error_restoring", "the chunk is in another format"),
        set(),
    ),
    "a volume service that does not start": (
        "cinder/cmd/volume.py",
        "raise ImportError('No module named vendor_sdk')\n",
        ("did not come up: it exited while starting", "No module named vendor_sdk"),
        set(),
    ),
}
# These wait for the test too, so that the canary's trial has passed however slow the machine is.
EXITS = f"""
import os, threading, time
def exit_later():
    time.sleep(30)
    while not os.path.exists({LATER!r}):
        time.sleep(0.5)
    os._exit(1)
threading.Thread(target=exit_later, daemon=True).start()
"""
STOPS_WORKING = f"""
import time
started, create_snapshot = time.time(), FileDriver.create_snapshot
def fail_later(self, snapshot):
    if time.time() > started + 20 and os.path.exists({LATER!r}):
        raise RuntimeError("the array's session has expired")
    create_snapshot(self, snapshot)
FileDriver.create_snapshot = fail_later
"""


@contextmanager
def broken(file, addition):
    path = f"{NEW_CODE}/{file}"
    for host in observe.hosts():
        on_host(host, f"cp -a {path} /root/unbroken && cat >> {path}", addition)
    try:
        yield
    finally:
        for host in observe.hosts():
            on_host(host, f"cp -a /root/unbroken {path} && rm -f {LATER}")


def made_by_the_trial(table, condition="TRUE"):
    return sql(f"SELECT id, status, project_id FROM {table} WHERE display_name = '{NAME}' AND {condition}")


def assert_nothing_is_left():
    for table in ("volumes", "snapshots", "backups"):
        assert not made_by_the_trial(table, "NOT deleted")
    assert not sql("SELECT id FROM quality_of_service_specs WHERE NOT deleted")


def leave_stuck_work(cloud):
    """A restore that never ends, and a backup that no service has begun."""
    marked = {"name": NAME, "metadata": {"made_by": "rollout.cinder"}}
    volumes = [cloud.create_volume(**marked) for _ in range(2)]
    on_host("infra", "truncate --size 1M /srv/shared/volumes/volume-*")  # For quick backups.
    restoring, unbegun = (cloud.create_backup(volume, **marked) for volume in volumes)
    sql(f"""UPDATE volumes SET status = 'restoring-backup';
        UPDATE backups SET status = 'restoring' WHERE id = '{restoring}';
        UPDATE backups SET status = 'creating', host = NULL, service = NULL WHERE id = '{unbegun}'""")


def test_a_trial_in_a_named_project_sweeps_and_outlives_a_killed_controller():
    admin, member = Cloud().session, Cloud("lab-member")
    project, keystone = member.session.get_project_id(), {"service_type": "identity", "version": (3, 0)}
    [role] = admin.get("/roles?name=admin", endpoint_filter=keystone).json()["roles"]
    admin.put(f"/projects/{project}/users/{admin.get_user_id()}/roles/{role['id']}", endpoint_filter=keystone)
    leave_stuck_work(member)
    namesake = member.create_volume(name=NAME)

    run = Playbook("upgrade", "--tags", "stage", "-vvv", trial_project=project)
    until(lambda: not run.running or made_by_the_trial("snapshots"), 600)
    assert run.running, run.output[-6000:]
    run.kill()
    until(lambda: [row["id"] for row in made_by_the_trial("volumes", "NOT deleted")] == [namesake], 300)
    member.delete_volume(namesake)
    assert_nothing_is_left()
    assert [row["project_id"] for row in made_by_the_trial("backups", "restore_volume_id IS NOT NULL")] == [project]
    # So begins every Fernet token.
    assert "gAAAAA" not in run.output


@pytest.mark.parametrize(("file", "addition", "facts", "unavoidable"), FROM_THE_START.values(), ids=FROM_THE_START)
def test_what_is_broken_from_its_start_does_not_get_past_the_canary(file, addition, facts, unavoidable):
    before = observe.processes()
    is_backups = file.startswith("cinder/backup/")
    # A busy backup service gets a wave of its own. The request for a restore fails with the volume that it creates.
    with broken(file, addition), Load(backup_users=0 if is_backups or unavoidable else 1) as load:
        result = upgrade(expect="failed", trial_skip="" if is_backups else NO_BACKUPS)
    for fact in facts:
        assert fact in result.report["error"] and fact in result.output, result.report["error"]
    after = observe.processes()
    assert {seen["release"] for seen in after.values()} == {"25"}
    assert len({host for (host, binary), seen in after.items() if seen != before[host, binary]}) == 1
    assert set(observe.balancer().values()) == {"UP"} and result.report["can_roll_back"]
    assert not [mark for mark in observe.marks() if mark.startswith("proven:")]
    assert_nothing_is_left()
    assert not load.requests.failures
    assert {failure.kind for failure in load.jobs.failures} <= unavoidable, load.failures


@pytest.mark.parametrize(
    ("file", "addition", "fact"),
    [
        pytest.param("cinder/cmd/backup.py", EXITS, "cinder-backup on", id="a backup service that exits"),
        pytest.param("cinder_lab_driver.py", STOPS_WORKING, "session has expired", id="a driver that stops working"),
    ],
)
def test_what_breaks_later_is_stopped_with_the_way_back_open(file, addition, fact):
    with broken(file, addition), Load(backup_users=0) as load:
        run = Playbook(soak=40, trial_skip=NO_BACKUPS)
        run.wait_for("Record which processes are proven")
        for host in observe.hosts():
            on_host(host, f"touch {LATER}")
        report = run.finish("failed").report
        assert fact in report["error"], report["error"]
        assert report["can_roll_back"] and observe.pins()
        rollback(trial_skip=NO_BACKUPS)
    assert not load.failures
    assert_nothing_is_left()
    observe.assert_settled(25, addon=False)
