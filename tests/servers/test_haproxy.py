"""The tasks and the watcher, against a real HAProxy."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host.haproxy import notes, rotation
from rabbitmq import until

A = {"inner/a", "public/a-public"}
# A fork of the tests' own process would keep the APIs' sockets, and whatever their threads have locked.
TASK = f"""
import sys, pathlib
sys.path[:] = {sys.path!r}
from {rotation.__package__} import notes, rotation, watcher
notes.DIRECTORY, notes.LEASE_SECONDS, watcher.LEND_AFTER_SECONDS = pathlib.Path(sys.argv[1]), float(sys.argv[2]), 1
print(rotation.drain(eval(sys.argv[3]))["obstacle"])
"""


def site(**settings):
    return pytest.mark.parametrize("balancer", [settings], indirect=True)


def drain(balancer, servers="a", stand_ins="bc", enough=2, lease=60):
    arguments = {**balancer.arguments, "servers": list(servers), "stand_ins": list(stand_ins), "enough": enough}
    argv = [sys.executable, "-c", TASK, balancer.notes, str(lease), repr(arguments)]
    return subprocess.check_output(argv, text=True).strip()


def restore(balancer, servers="a", failed=""):
    return rotation.restore({**balancer.arguments, "servers": list(servers), "failed": list(failed)})["changed"]


def up(balancer):
    return {server["own_name"] for server in rotation.survey(balancer.arguments)["survey"]["servers"] if server["up"]}


def renew():
    command = f"echo Authorised users only; {notes.renewal()}"
    return notes.obstacle_in(subprocess.run(["sh", "-c", command], capture_output=True, text=True).stdout)


def test_every_way_to_the_api_is_drained_and_put_back(balancer):
    assert drain(balancer) == ""
    assert (balancer.out(), balancer.serving()) == (A, {"b", "c"})
    assert renew() == ""
    assert restore(balancer)
    assert balancer.serving() == {"a", "b", "c"}
    until(lambda: not balancer.notes.exists())
    assert renew() is None
    assert not restore(balancer)


def test_what_the_operator_took_out_stays_out(balancer):
    balancer.ask("set server public/a-public state maint")
    assert drain(balancer) == ""
    restore(balancer)
    assert balancer.out() == {"public/a-public"}


@site(options="on-marked-down shutdown-sessions", b_options="backup", c_options="backup")
def test_a_request_in_flight_is_waited_for_and_backup_servers_stand_in(balancer):
    with ThreadPoolExecutor() as threads:
        request = threads.submit(balancer.get, 6)
        until(lambda: balancer.apis["a"].requests)
        assert drain(balancer) == "the requests on inner/a to end"
        assert balancer.serving() == {"b"}
        assert request.result() == "a"
    assert drain(balancer) == ""


@pytest.mark.parametrize("command", ["weight 0", "state drain", "state maint"])
def test_a_server_that_gets_no_requests_does_not_stand_in(balancer, command):
    balancer.ask(f"set server inner/c {command}")
    assert "c" not in up(balancer)
    assert drain(balancer) == "c to serve in inner, which needs 2 to stand in"
    assert "a" in balancer.serving()
    assert not balancer.notes.exists()
    assert drain(balancer, enough=1) == ""


@site(fall=1000)
def test_a_server_that_is_going_down_is_not_up(balancer):
    until(lambda: balancer.column("status")["inner/c"] == "UP")
    balancer.apis["c"].stop()
    until(lambda: "c" not in up(balancer))
    assert balancer.column("status")["inner/c"].startswith("UP ")


@site(inter="1h")
def test_a_stand_in_is_asked_whatever_its_health_check_says(balancer):
    until(lambda: balancer.column("status")["inner/a"] == "UP")
    balancer.apis["b"].status_for_a_token = 500
    balancer.apis["c"].stop()
    assert {"b", "c"} <= up(balancer)
    assert drain(balancer, enough=1).startswith("b, c to serve")


def test_a_broken_api_needs_no_stand_in(balancer):
    for api in balancer.apis.values():
        api.status_for_a_token = 500
    assert drain(balancer) == ""


@pytest.mark.parametrize("balancer", [{}, {"tls": True}], indirect=True)
def test_after_the_lease_an_api_goes_back_only_once_it_answers_well(balancer):
    assert drain(balancer, lease=1) == ""
    api = balancer.apis["a"]
    api.stop()
    until(lambda: not (balancer.notes / notes.LEASE).exists())
    time.sleep(1.5)
    assert balancer.out() == A
    api.status_for_a_token = 500
    api.start()
    balancer.start()
    time.sleep(1.5)
    assert balancer.serving() == {"b", "c"}
    api.status_for_a_token = 401
    until(lambda: not balancer.notes.exists())
    assert balancer.serving() == {"a", "b", "c"}


def test_where_no_api_passes_the_probe_the_health_check_decides(balancer):
    for api in balancer.apis.values():
        api.status_for_a_token = 404
    assert drain(balancer, lease=1) == ""
    until(lambda: not balancer.notes.exists())
    assert balancer.serving() == {"a", "b", "c"}


def test_an_api_that_failed_stays_out_until_the_operator_puts_it_back(balancer):
    assert drain(balancer, servers="ab", stand_ins="c") == ""
    restore(balancer, servers="", failed="a")
    until(lambda: balancer.out() == A)
    balancer.start()
    time.sleep(1.5)
    assert balancer.out() == A
    balancer.ask("set server inner/a state ready; set server public/a-public state ready")
    until(lambda: not balancer.notes.exists())
    assert balancer.out() == set()


def test_users_get_a_drained_api_while_its_stand_ins_are_dead(balancer):
    assert drain(balancer) == ""
    for name in "bc":
        balancer.apis[name].stop()
    until(lambda: "to serve in inner" in renew())
    until(lambda: balancer.serving() == {"a"})
    for name in "bc":
        balancer.apis[name].start()
    until(lambda: renew() == "")
    assert balancer.serving() == {"b", "c"}


def test_a_drain_outlasts_reloads_and_restarts(balancer):
    assert drain(balancer) == ""
    balancer.start()
    until(lambda: balancer.out() == A)
    balancer.stop()
    until(lambda: renew() == "HAProxy to answer")
    balancer.start()
    until(lambda: balancer.out() == A and renew() == "")
    restore(balancer)
    balancer.start()
    time.sleep(0.5)
    assert balancer.out() == set()


@pytest.mark.parametrize("task", [up, drain, restore])
def test_each_task_waits_for_a_socket_that_is_absent(balancer, task):
    balancer.stop()
    (balancer.home / "admin").unlink()
    threading.Timer(1.5, balancer.start).start()
    task(balancer)
    assert balancer.out() == (A if task is drain else set())


def test_a_note_of_the_first_release_still_opens(balancer):
    balancer.ask("set server inner/a state maint")
    balancer.notes.mkdir()
    (balancer.notes / "inner,a").touch()
    assert restore(balancer)
    assert balancer.out() == set()


def test_a_survey_shows_what_cannot_be_drained(balancer):
    configuration = balancer.home / "haproxy.cfg"
    configuration.write_text(configuration.read_text().replace("keystone", "cinder_admin"))
    balancer.start()
    paths = f"{balancer.home}/absent:{balancer.home}/operator"
    survey = rotation.survey({**balancer.arguments, "socket_path": paths})["survey"]
    assert (survey["admin"], survey["unlisted"]) == (False, ["cinder_admin"])
    with pytest.raises(RolloutError, match="outside any container"):
        rotation.survey({**balancer.arguments, "socket_path": f"{balancer.home}/absent", "timeout": 0})


def test_servers_without_a_port_are_not_taken_for_one(balancer):
    configuration = balancer.home / "haproxy.cfg"
    text = configuration.read_text().replace(f"127.0.0.1:{balancer.port} no-check", "127.0.0.1 no-check")
    configuration.write_text(text.replace(f"a 127.0.0.1:{balancer.apis['a'].port}", "a 127.0.0.1 no-check"))
    balancer.start()
    assert drain(balancer) == ""
    assert balancer.out() == {"inner/a"}


def test_another_kind_of_socket_is_named(balancer):
    configuration = balancer.home / "haproxy.cfg"
    configuration.write_text(f"{configuration.read_text()}frontend web\n    bind {balancer.home}/web\n")
    balancer.start()
    with pytest.raises(RolloutError, match="rollout_haproxy_socket"):
        rotation.survey({**balancer.arguments, "socket_path": f"{balancer.home}/web", "timeout": 0})
