"""The tests run in order, and each takes the same rollout a little further."""

from support import Load, observe, on_host
from support.hosts import until
from support.rollout import Playbook, upgrade

DROP_INS = "/etc/cinder/cinder.conf.d"
NEW_CODE = "/opt/cinder/releases/26/lib/python3.11/site-packages/cinder"
# Saves the time of backing up a gigabyte, which the scenario `default` does.
NO_BACKUPS = "nova"
LOG = "/var/lib/cinder/cinder-scheduler.log"
# It fails after it has set up its logging, with a long traceback and a password in the message.
BROKEN_SCHEDULER = """
def fail(depth):
    if not depth:
        raise ImportError("no filter at rabbit://cinder:hunter2@bus/")
    (lambda: fail(depth - 1))()
fail(40)
"""


def test_a_full_disk_is_named_and_nothing_is_left_on_it():
    before = observe.processes()
    on_host("cinder1", f"mount -t tmpfs -o size=4k full {DROP_INS} && head -c 4096 /dev/zero > {DROP_INS}/filler")
    error = upgrade(expect="failed", trial_skip=NO_BACKUPS).report["error"]
    left = on_host("cinder1", f"ls -A {DROP_INS} && umount {DROP_INS}")
    assert f"Cannot write {DROP_INS}/90-backup-status.conf: No space left on device. Free some space" in error
    assert left.split() == ["filler"]
    assert observe.processes() == before


def test_a_canary_that_fails_is_put_back_whole_and_says_why():
    manager = f"{NEW_CODE}/scheduler/manager.py"
    on_host("cinder1", f"cp -a {manager} /root/ && cat >> {manager}", BROKEN_SCHEDULER)
    on_host("cinder1", rf"printf '[DEFAULT]\nuse_stderr = false\nlog_dir = /var/lib/cinder\n' > {DROP_INS}/log.conf")
    before = observe.processes()
    with Load(backup_users=0) as load:
        result = upgrade(expect="failed")
    on_host("cinder1", f"cp -a /root/manager.py {manager} && rm {DROP_INS}/log.conf")
    for text in (result.report["error"], result.output):
        for fact in ("cinder-scheduler on cinder1 did not come up", LOG, "no filter at rabbit://***@bus/"):
            assert fact in text
        assert "hunter2" not in text
    assert "cinder-scheduler on cinder1 is back on its old code" in result.report["error"]
    after = observe.processes()
    assert {seen["release"] for seen in after.values()} == {"25"}
    assert {host for (host, binary), seen in after.items() if seen != before[host, binary]} == {"cinder1"}
    assert set(observe.balancer().values()) == {"UP"}
    assert not load.failures


def test_a_run_that_is_killed_in_a_wave_is_finished_by_the_next():
    with Load(backup_users=0) as load:
        run = Playbook(trial_skip=NO_BACKUPS)
        overridden = "find /run/systemd/system -name zz-rollout-cinder.conf"
        until(lambda: not run.running or on_host("cinder2", overridden), 600)
        assert run.running, run.output
        run.kill()
        assert observe.pins()
        upgrade(soak=0, trial_skip=NO_BACKUPS)
    assert not load.failures
    observe.assert_settled(26, addon=True)
