"""The pause of the APIs for an ALTER on Galera, against a real HAProxy."""

import ast
import signal
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._host.haproxy import pause
from ansible_collections.rollout.cinder.plugins.module_utils._host.system import processes
from rabbitmq import until

TASK = f"""
import sys, pathlib
sys.path[:] = {sys.path!r}
from {pause.__package__} import notes, pause
notes.DIRECTORY = pathlib.Path(sys.argv[1])
print(pause.begin(eval(sys.argv[2])))
"""


class Pause:
    def __init__(self, balancer, task=TASK):
        self._tag = uuid.uuid4().hex
        argv = [sys.executable, "-c", task, balancer.notes, repr(balancer.arguments), self._tag]
        self.result = ast.literal_eval(subprocess.check_output(argv, text=True))

    def processes(self):
        pids = [int(entry.name) for entry in Path("/proc").glob("[0-9]*")]
        return sorted(pid for pid in pids if self._tag in processes.command_line(pid))


def settings(balancer):
    checked = {name: status != "no check" for name, status in balancer.column("status").items()}
    return balancer.column("addr"), checked


def served(balancer):
    return sum(len(api.requests) for api in balancer.apis.values())


@pytest.fixture
def threads():
    with ThreadPoolExecutor(40) as pool:
        yield pool


@pytest.mark.parametrize("balancer", [{}, {"keeps_alive": True}, {"tls": True}], indirect=True)
def test_requests_wait_even_on_kept_connections_and_none_fails(balancer, threads):
    before, kept = settings(balancer), balancer.connection()
    for _ in range(6):
        balancer.get(connection=kept)
    in_flight = threads.submit(balancer.get, 1)
    until(lambda: served(balancer) == 7)
    paused = Pause(balancer)
    assert paused.result["obstacle"] == ""
    assert in_flight.result(0.2) in "abc"
    waiting = [threads.submit(balancer.get, 0, kept), *(threads.submit(balancer.get) for _ in range(30))]
    time.sleep(1.5)
    assert served(balancer) == 7
    assert pause.end(balancer.arguments)["changed"]
    assert {request.result() for request in waiting} == {"a", "b", "c"}
    assert settings(balancer) == before
    assert set(balancer.column("chkdown").values()) <= {"0", ""}
    until(lambda: balancer.get(connection=kept) in "abc" and not paused.processes())


def test_a_request_that_outlasts_the_wait_is_an_obstacle(balancer, threads):
    slow = threads.submit(balancer.get, 7)
    until(lambda: served(balancer))
    assert Pause(balancer).result["obstacle"] == "1 requests did not end"
    pause.end(balancer.arguments)
    assert slow.result() in "abc"


@pytest.mark.parametrize("fate", ["nothing", "first killed", "second killed", "both terminated", "reload"])
def test_a_pause_that_nobody_ends_ends_by_itself(balancer, threads, fate):
    before, paused = settings(balancer), Pause(balancer)
    first, second = paused.processes()
    waiting = [threads.submit(balancer.get) for _ in range(5)]
    time.sleep(0.3)
    if fate == "reload":
        balancer.start()
        until(lambda: all(settings(balancer)[0][f"inner/{n}"] != before[0][f"inner/{n}"] for n in "abc"), 5)
        waiting += [threads.submit(balancer.get) for _ in range(5)]
        time.sleep(0.5)
    assert not served(balancer)
    for pid in {"first killed": [first], "second killed": [second], "both terminated": [first, second]}.get(fate, []):
        processes.send(pid, signal.SIGKILL if "killed" in fate else signal.SIGTERM)
    assert all(request.result(15) in "abc" for request in waiting)
    until(lambda: not paused.processes())
    assert settings(balancer) == before
    assert not list(balancer.home.glob("notes*"))


def test_the_run_makes_good_a_pause_whose_processes_were_both_killed(balancer):
    before, paused = settings(balancer), Pause(balancer)
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in paused.processes():
            processes.send(pid, number)
    pause.end(balancer.arguments)
    assert (settings(balancer), balancer.serving()) == (before, {"a", "b", "c"})


def test_the_pause_ends_at_once_if_haproxy_cannot_reach_the_queue(balancer):
    elsewhere = "pause._address = lambda queue: f'127.0.0.2:{queue.getsockname()[1]}'\nprint("
    before, paused = settings(balancer), Pause(balancer, TASK.replace("print(", elsewhere))
    assert balancer.get() == 503
    until(lambda: not paused.processes(), 5)
    assert settings(balancer) == before


def test_there_is_no_pause_for_an_haproxy_with_a_network_of_its_own(balancer):
    balancer.stop()
    balancer.start("unshare", "--map-root-user", "--net")
    assert Pause(balancer).result == {
        "changed": False,
        "seconds": 0,
        "obstacle": "HAProxy has a network namespace of its own",
    }
