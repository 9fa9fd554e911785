"""The diversion and the cordon: what they hold back, and what ends them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._host.helper.client import connect
from ansible_collections.rollout.cinder.plugins.module_utils._inside import cordon, services
from rabbitmq import until

SERVE = "from ansible_collections.rollout.cinder.plugins.module_utils._inside.main import serve; import sys; "
SHARED_QUEUES = [
    ("scheduler", ("c1", "c2", "c3"), None, ("cinder-scheduler",)),
    ("volume", ("c1@b", "c2@b", "c3@b"), "k@b", ("cinder-volume.k@b", "k")),
]


def rows(*hosts, cluster=None):
    return [{"host": host, "cluster": cluster, "zone": "west"} for host in hosts]


@contextmanager
def helper_process(config_args):
    """With the stub by which a task calls it."""
    argv = [sys.executable, "-c", f"{SERVE}serve('volume', sys.argv[1:])", *config_args]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(argv, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            yield process, connect(lambda request: process.stdin.write(request) and process.stdout.readline())
        finally:
            process.kill()


def test_a_diversion_lasts_while_its_holder_lives_and_ends_within_15_s_of_its_silence(helper, fleet, config_args):
    scheduler = fleet.start("scheduler", "c1")
    with helper_process(config_args) as (process, holder):
        until(lambda: holder.divert("scheduler", rows("c1"), [], False) is None, 60)
        fleet.send([1, 2], "cinder-scheduler")
        time.sleep(11)
        assert (scheduler.done, holder.lapses()) == ([], {})

        # As in a power cut, its connections stay open.
        process.send_signal(signal.SIGSTOP)
        until(lambda: sorted(scheduler.done) == [1, 2], 15)

        process.send_signal(signal.SIGCONT)
        assert list(holder.lapses()) == ["scheduler"]


def test_no_diversion_outlasts_its_task(helper, fleet):
    backup = fleet.start("backup", "c1")
    assert helper.divert("backup", rows("c1"), [], False) is None
    fleet.send([1], "cinder-backup", "c1")
    time.sleep(0.5)
    assert backup.done == []
    helper.let_go()
    until(lambda: backup.done == [1])


@pytest.mark.parametrize(("kind", "hosts", "cluster", "address"), SHARED_QUEUES)
def test_a_shared_queue_is_passed_on_to_a_peer_that_answers(helper, fleet, kind, hosts, cluster, address):
    stopping, dead, peer = (fleet.start(kind, host, cluster) for host in hosts)
    stranger = fleet.start("volume", "c0@other", "k@other")
    assert helper.divert(kind, rows(hosts[0], cluster=cluster), rows(*hosts[1:], cluster=cluster), False) is None
    stopping.stop()
    dead.stop()
    fleet.send(range(9), *address)
    assert fleet.client(*address).call({}, "work", number=9) == 9
    fleet.send([10], *address)
    until(lambda: len(peer.done) == 11)
    assert helper.lapses() == {}
    helper.end_guard(kind)
    time.sleep(0.5)
    assert (sorted(peer.done), stranger.done) == (list(range(11)), [])
    with helper._bus._own_connection() as connection:
        assert connection.channel().queue_declare(".".join(address), passive=True).message_count == 0


def test_the_only_scheduler_gets_all_but_backups_as_soon_as_it_listens(helper, fleet):
    old = fleet.start("scheduler", "c1")
    assert helper.divert("scheduler", rows("c1"), [], False) is None
    fleet.send([1], "cinder-scheduler", method="create_backup")
    fleet.send([2], "cinder-scheduler")
    fleet.end(old)
    helper.divert("scheduler", rows("c1"), [], True)
    new = fleet.start("scheduler", "c1")
    assert fleet.client("cinder-scheduler").call({}, "work", number=3) == 3
    until(lambda: sorted(new.done) == [2, 3])
    helper.end_guard("scheduler")
    until(lambda: sorted(new.done) == [1, 2, 3])
    assert old.done == []


def test_backups_go_to_a_peer_while_a_scheduler_starts(helper, fleet):
    starting, peer = (fleet.start("scheduler", host) for host in ("c1", "c2"))
    assert helper.divert("scheduler", rows("c1"), rows("c2"), True) is None
    fleet.send(range(8), "cinder-scheduler", method="create_backup")
    until(lambda: len(peer.done) == 8)
    assert starting.done == []


def test_while_a_volume_service_starts_its_twins_take_calls_but_no_jobs(helper, fleet):
    twin, address = fleet.start("volume", "shared@b"), ("cinder-volume.shared@b", "shared")
    assert helper.divert("volume", rows("shared@b"), rows("shared@b"), True) is None
    fleet.send([1], *address)
    assert fleet.client(*address).call({}, "work", number=2) == 2
    assert twin.done == [2]
    helper.end_guard("volume")
    until(lambda: twin.done == [2, 1])


def test_a_diversion_that_the_broker_ends_is_taken_again_and_reported(helper, fleet, broker):
    assert helper.divert("backup", rows("late"), [], False) is None
    broker.control("close_all_connections", "maintenance")
    assert "maintenance" in until(helper.lapses)["backup"]
    backup = fleet.start("backup", "late")
    time.sleep(3)
    fleet.send([1], "cinder-backup", "late")
    time.sleep(0.5)
    assert backup.done == []
    helper.end_guard("backup")
    until(lambda: backup.done == [1])
    until(lambda: helper.answer([("backup", "late")]) == [True])


def test_an_alarm_of_the_broker_hangs_nothing_and_prolongs_nothing(helper, fleet, broker):
    backup = fleet.start("backup", "c1")
    assert helper.divert("backup", rows("c1"), [], False) is None
    helper.cordon(*rows("c1"))
    fleet.send([1], "cinder-backup", "c1")
    broker.control("set_vm_memory_high_watermark", "absolute", "1")
    try:
        assert "alarm" in until(helper.bus_problem, 30)
        assert "alarm" in helper.divert("volume", rows("c1@b"), [], False)
        assert (helper.answer([("backup", "c1")]), helper.probe("backup", "c1", 0)) == ([False], None)
        helper.uncordon("c1")
        helper.end_guard("backup")
        until(lambda: backup.done == [1])
        assert not is_cordoned(helper)
    finally:
        broker.control("set_vm_memory_high_watermark", "0.6")
    until(lambda: not helper.bus_problem(), 30)


def is_cordoned(helper):
    return any(row["disabled"] for row in helper.rows())


@pytest.fixture
def believed(fleet):
    """What a stock scheduler last heard of the backup service c1."""
    scheduler = fleet.start("scheduler", "s1")
    fleet.start("backup", "c1").report = {
        "service_name": "backup",
        "host": "c1",
        "capabilities": {"backend_state": True},
    }
    return lambda: scheduler.reports[-1]["capabilities"]["backend_state"] if scheduler.reports else None


def test_a_cordon_is_renewed_until_it_is_lifted(helper, believed):
    helper.cordon(*rows("c1"))
    assert is_cordoned(helper)
    until(lambda: believed() is False)
    services.uncordon(helper._database, "c1")
    until(lambda: helper.backups_reported() == ["c1"])
    until(lambda: is_cordoned(helper) and believed() is False)
    helper.uncordon("c1")
    until(believed)
    time.sleep(1.5 * cordon.RENEW_SECONDS)
    assert believed() and not is_cordoned(helper)


def test_a_cordon_waits_for_the_next_task_and_ends_within_15_s_if_none_comes(helper, believed):
    helper.take_lease({"id": "ours"}, None)
    helper.cordon(*rows("c1"))
    helper.let_go()
    helper.keep_lease("ours")
    time.sleep(cordon.LINGER_SECONDS + 2 * cordon.RENEW_SECONDS)
    assert is_cordoned(helper)
    helper.let_go()
    until(lambda: believed() and not is_cordoned(helper), 15)


def test_a_helper_whose_daemon_dies_lifts_its_cordon_as_soon_as_the_database_lets_it(helper, believed, config_args):
    with helper_process(config_args) as (process, holder):
        holder.cordon(*rows("c1"))
        until(lambda: believed() is False, 60)
        helper._database.write("RENAME TABLE services TO away")
        try:
            process.stdin.close()
            until(believed)
            assert process.poll() is None
        finally:
            helper._database.write("RENAME TABLE away TO services")
        assert process.wait(15) == 0
    assert believed() and not is_cordoned(helper)


def test_another_host_lifts_the_cordon_of_one_that_was_lost(helper, believed, config_args):
    with helper_process(config_args) as (_process, holder):
        holder.cordon(*rows("c1"))
        until(lambda: believed() is False, 60)
    assert is_cordoned(helper)
    helper.uncordon_all()
    assert until(believed) and not is_cordoned(helper)
