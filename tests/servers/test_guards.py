"""The lock on the backups and the diversion: what they hold back, and what ends them."""

import os
import signal
import subprocess
import sys
import time

import pytest
import sqlalchemy as sa
from ansible_collections.rollout.cinder.plugins.module_utils._inside import diversion
from rabbitmq import until

HOLDER = """
import sys
from ansible_collections.rollout.cinder.plugins.module_utils._inside.helper import Helper
helper = Helper("scheduler", sys.argv[1:])
assert helper.divert("scheduler", [{"host": "c1", "cluster": None}]) is None and helper.lock_backups(300)
for _line in sys.stdin:
    print(sorted(helper.lapses()), flush=True)
"""


def is_locked(helper):
    try:
        helper._database.write("SET STATEMENT lock_wait_timeout = 0 FOR UPDATE backups SET size = 1")
    except sa.exc.OperationalError:
        return True
    return False


def test_the_guards_last_while_their_holder_lives_and_end_within_15_s_of_its_silence(helper, fleet, config_args):
    scheduler = fleet.start("scheduler", "c1")
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", HOLDER, *config_args], env=environment, **streams) as holder:

        def lapses():
            print(file=holder.stdin, flush=True)
            return holder.stdout.readline().strip()

        try:
            assert lapses() == "[]"
            fleet.send([1, 2], "cinder-scheduler")
            time.sleep(11)
            assert (is_locked(helper), scheduler.done, lapses()) == (True, [], "[]")

            # As in a power cut, its connections stay open.
            holder.send_signal(signal.SIGSTOP)
            until(lambda: not is_locked(helper) and sorted(scheduler.done) == [1, 2], 15)

            holder.send_signal(signal.SIGCONT)
            assert lapses() == "['lock', 'scheduler']"
            until(lambda: is_locked(helper))
        finally:
            holder.kill()


def test_a_lock_that_the_database_ends_is_taken_again_and_reported(helper):
    assert helper.lock_backups(60)
    [lock] = helper._database.rows("SELECT MAX(id) AS id FROM information_schema.processlist")
    helper._database.write(f"KILL {lock['id']}")
    assert list(until(helper.lapses)) == ["lock"]
    until(lambda: is_locked(helper))
    helper.end_guard("lock")
    until(lambda: not is_locked(helper), 2)
    assert helper.lapses() == {}


def test_the_lock_gives_way_to_a_transaction(helper):
    with helper._database.engine.begin() as connection:
        connection.execute(sa.text("UPDATE backups SET size = 1"))
        assert helper.lock_backups(60) is False
    assert not is_locked(helper)


def test_nothing_that_a_task_took_outlasts_it(helper, fleet):
    backup = fleet.start("backup", "c1")
    assert helper.lock_backups(60) and helper.divert("backup", [{"host": "c1", "cluster": None}]) is None
    fleet.send([1], "cinder-backup", "c1")
    time.sleep(0.5)
    assert backup.done == []
    helper.let_go()
    until(lambda: backup.done == [1] and not is_locked(helper), 3)


@pytest.mark.parametrize(
    ("kind", "hosts", "cluster", "address"),
    [
        ("scheduler", ("c1", "c2", "c3"), None, ("cinder-scheduler",)),
        ("volume", ("c1@b", "c2@b", "c3@b"), "k@b", ("cinder-volume.k@b", "k")),
    ],
)
def test_a_slow_stop_loses_nothing_from_a_shared_queue(helper, fleet, monkeypatch, kind, hosts, cluster, address):
    monkeypatch.setattr(diversion, "PASS_ON_SECONDS", 0.5)
    stopping, stopping_too, peer = (fleet.start(kind, host, cluster) for host in hosts)
    stranger = fleet.start("volume", "c0@other", "k@other")
    assert helper.divert(kind, [{"host": hosts[0], "cluster": cluster}]) is None
    stopping.stop()
    stopping_too.stop()
    fleet.send(range(9), *address)
    assert fleet.client(*address).call({}, "work", number=9) == 9
    fleet.send([10], *address)
    until(lambda: len(peer.done) == 11)
    assert helper.lapses() == {}
    helper.end_guard(kind)
    time.sleep(0.5)
    assert (sorted(peer.done), stranger.done) == (list(range(11)), [])
    for server in peer.servers:
        with server.listener._poll_style_listener.conn.connection.connection.clone() as connection:
            assert connection.channel().queue_declare(".".join(address), passive=True).message_count == 0


def test_a_diversion_that_the_broker_ends_is_taken_again_and_reported(helper, fleet, broker):
    assert helper.divert("backup", [{"host": "late", "cluster": None}]) is None
    broker.control("close_all_connections", "maintenance")
    assert "maintenance" in until(helper.lapses)["backup"]
    backup = fleet.start("backup", "late")
    time.sleep(3)
    fleet.send([1], "cinder-backup", "late")
    time.sleep(0.5)
    assert backup.done == []
    helper.end_guard("backup")
    until(lambda: backup.done == [1])


def test_an_alarm_of_the_broker_neither_hangs_the_helper_nor_prolongs_the_lock(helper, broker):
    broker.control("set_vm_memory_high_watermark", "absolute", "1")
    try:
        assert helper.lock_backups(1)
        problem = until(lambda: helper.divert("backup", [{"host": "c1", "cluster": None}]))
        assert "alarm" in problem
        assert not is_locked(helper)
    finally:
        broker.control("set_vm_memory_high_watermark", "0.6")
