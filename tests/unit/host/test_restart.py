"""From the signal to the proof."""

import http.server
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host.restart import proof
from ansible_collections.rollout.cinder.plugins.module_utils._host.system import commands, processes, units


def moments(event):
    return [
        pytest.approx(event[name] - event["began"], abs=0.25) for name in ("signalled", "stopped", "answered", "ended")
    ]


@pytest.mark.parametrize(("driver", "proven"), [(0, 7), (10, 17)])
def test_a_service_is_proven_by_a_working_driver(host, driver, proven):
    host.add("volume", stop=5, cleanup=1, driver=driver)
    event = host.roll()["events"]["volume"]
    assert (event["outcome"], moments(event)) == ("serving", [0, 5, 7, proven])
    assert max(host.times("wake volume")) == pytest.approx(2.8, abs=0.2)


@pytest.mark.parametrize(
    ("behaviour", "problem", "seconds"),
    [
        ({"loads": ("old", "b1")}, "it runs old with add-on b1, not new with add-on b1", 2),
        ({"loads": ("new", None)}, "it runs new without the add-on, not new with add-on b1", 2),
        ({"loads": ("new", "b2")}, "it runs new with add-on b2, not", 2),
        ({"crash": 1}, "it exited while starting", 1),
        ({"crash": 1, "restarts_itself": True}, "it exited while starting", 1),
        ({"crash": 5, "driver": 10}, "it exited while starting", 5),
        ({"start": 99}, "it did not answer within 30 s", 30),
        ({"driver": 99}, "it reported no working driver within 30 s", 30),
    ],
)
def test_a_service_that_does_not_serve_the_right_code_fails(host, behaviour, problem, seconds):
    host.add("backup", **behaviour)
    result = host.roll()
    event = result["events"]["backup"]
    assert (event["outcome"], result["has_failure"], result["changed"]) == ("failed", True, True)
    assert event["problem"].startswith(problem) and "ImportError: in backup" in event["log"]
    assert event["ended"] - event["stopped"] == pytest.approx(seconds, abs=0.25)
    assert not [what for what in host.did() if what.startswith(("uncordon", "mark"))]
    assert not host.guards


def test_a_service_is_not_blamed_for_a_silence_of_rabbitmq(host):
    host.add("volume", start=40)
    host.bus_down = [(2, 25)]
    assert host.roll()["events"]["volume"]["outcome"] == "serving"


def test_without_rabbitmq_a_restart_is_neither_proven_nor_failed(host):
    host.add("volume")
    host.bus_down = [(2, 400)]
    with pytest.raises(RolloutError, match=r"cinder-volume was restarted but not proven.*refused"):
        host.roll()


@pytest.mark.parametrize(
    ("addon", "order", "state", "job", "skips"),
    [
        (None, {}, "active", None, True),
        ("b1", {}, "active", None, False),
        ("b1", {"cordon": False}, "active", None, True),
        (None, {"verb": "stop"}, "active", None, False),
        (None, {}, "active", "given up", False),
        (None, {"twins": {"c1": 1}}, "active", "given up", False),
        (None, {"drain": False}, "failed", None, True),
        (None, {"drain": False}, "failed", "left", False),
        (None, {"drain": False, "never_served": True}, "failed", "left", True),
        (None, {"drain": False, "twins": {"c1": 1}}, "failed", "left", True),
    ],
)
def test_the_clean_up_is_skipped_where_it_could_only_do_harm(host, addon, order, state, job, skips):
    host.add("backup", order=order, state=state, loads=("new", addon))
    if job:
        host.job("backup", 0, name=job)
    result = host.roll(expect={"location": "new", "addon": addon}, give_up=["given up"])
    steps = [what for what in host.did() if what.split()[0] in ("skip", "restart", "stop", "end_skip")]
    assert steps == (
        ["skip /locks", "restart backup", "end_skip"] if skips else [f"{order.get('verb', 'restart')} backup"]
    )
    assert result["notice"] == ""


def test_a_clean_up_that_could_not_be_skipped_is_reported(host):
    host.add("backup", order={"cordon": False})
    host.is_lock_path_writable = False
    assert "could not write in its lock_path, /locks" in host.roll()["notice"]


def test_a_stop_is_not_followed_by_a_start(host):
    host.add("api", order={"verb": "stop"}, stop=3)
    event = host.roll()["events"]["api"]
    assert (event["outcome"], host.did()) == ("stopped", ["override api=30", "stop api", "end_override"])
    assert host.when("end_override") == 3.1 and not host.times("wake api")


@pytest.mark.parametrize(("state", "is_reset"), [("failed", True), ("activating", True), ("inactive", False)])
def test_a_crash_loop_is_reset_and_a_queued_start_is_awaited(host, state, is_reset):
    host.add("api", state=state, stop=0, queued=4)
    event = host.roll()["events"]["api"]
    assert (event["outcome"], moments(event)) == ("serving", [0, 4, 6, 6])
    assert bool(host.times("reset-failed api")) == is_reset


def test_an_api_in_a_web_server_is_replaced_without_restarting_that(host):
    host.add("api", in_web_server=True)
    assert host.roll()["events"]["api"]["outcome"] == "serving"
    assert host.did("mark", "override", "end_override") == ["recycle api"]


@pytest.mark.parametrize(("ending", "seconds"), [("job", 50), ("workers", 45)])
def test_the_parent_is_frozen_for_a_late_job_and_thawed_after_it(host, ending, seconds):
    host.add("volume", stop=70, workers_end=45 if ending == "workers" else 70)
    host.job("volume", 1, 50 if ending == "job" else 70)
    host.roll()
    assert host.when("freeze") == 30
    assert host.times("thaw") == [pytest.approx(seconds + 0.3, abs=0.35)]


def test_a_database_that_fails_thaws_nothing(host):
    host.add("volume", stop=70)
    host.job("volume", 1, 50)
    host.database_down = [(35, 60)]
    assert host.roll()["events"]["volume"]["outcome"] == "serving"
    assert host.times("thaw") == [pytest.approx(60.3, abs=0.35)]


@pytest.mark.parametrize(("kind", "give_up"), [("volume", ["j1"]), ("backup", []), ("scheduler", [])])
def test_nothing_else_is_frozen(host, kind, give_up):
    host.add(kind, stop=35)
    host.job("volume", 1)
    host.roll(give_up=give_up)
    assert not {"freeze", "thaw"} & set(host.did())


def until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_what_systemd_is_given_freezes_a_real_process_until_its_worker_ends(monkeypatch):
    given = []
    monkeypatch.setattr(commands, "attempt", lambda *argv: given.extend(argv) or commands.Done(0, "", ""))
    with subprocess.Popen(["sh", "-c", "cat; exit 7"], stdin=subprocess.PIPE) as parent:
        try:
            until(lambda: processes.descendants(parent.pid))
            assert units.freeze(parent.pid, processes.descendants(parent.pid))
            with subprocess.Popen(given[given.index("/bin/sh") :]) as unit:
                until(lambda: processes._stat(parent.pid)[0] == "T")
                assert unit.poll() is None
                parent.stdin.close()
            [after] = [word.partition("=-")[2] for word in given if word.startswith("--property=ExecStopPost=-")]
            subprocess.run(after, shell=True, check=True)
            assert parent.wait(10) == 7
        finally:
            parent.kill()


def test_what_systemd_is_given_removes_a_dead_tasks_override_once_the_stop_is_over(monkeypatch, tmp_path):
    given, state = [], tmp_path / "state"
    ours, later = (tmp_path / f"{name}.service.d" / units.OVERRIDE for name in ("a b", "later"))
    for file, holder in ((ours, "# Held by process 1"), (later, "# Held by process 12")):
        file.parent.mkdir()
        file.write_text(f"{holder}\n[Service]\n")
    state.write_text("active\ndeactivating\n")
    (tmp_path / "systemctl").write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/calls; cat {state}')
    (tmp_path / "systemctl").chmod(0o755)
    calls = tmp_path / "calls"
    monkeypatch.setattr(commands, "attempt", lambda *argv: given.extend(argv))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as task:
        monkeypatch.setattr(units.os, "getpid", lambda: task.pid)
        units._remove_when_orphaned([ours, later], "# Held by process 1")
        with subprocess.Popen(["timeout", "60", *given[given.index("/bin/sh") :]], stdout=subprocess.DEVNULL) as unit:
            time.sleep(0.3)
            assert not calls.exists()
            task.stdin.close()
            until(calls.exists)
            time.sleep(0.3)
            assert ours.exists()
            state.write_text("active\nactive\n")
            assert unit.wait(20) == 0
    assert (ours.exists(), later.exists(), calls.read_text().split()[-1]) == (False, True, "daemon-reload")


@pytest.mark.parametrize(
    ("answers", "heard"),
    [((None, "working"), None), (("working", "answering"), "answering"), (("working", "working"), "working")],
)
def test_every_backend_of_a_service_must_be_heard_from_once(answers, heard):
    once = dict(zip("ab", answers))
    helper = SimpleNamespace(probe=lambda _kind, host, twins: once.pop(host) if once[host] == "working" else once[host])
    probe = proof.Probe(helper, None, {"kind": "volume", "row_hosts": ["a", "b"], "twins": {}, "listeners": 1})
    assert [probe.poll(), probe.poll()] == [heard, heard]


@contextmanager
def serving(statuses, tls=None):
    class Api(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(statuses.pop(0))

    with http.server.HTTPServer(("127.0.0.1", 0), Api) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_an_api_is_asked_until_it_lists_its_versions():
    statuses = [503, 500, 404, 300]
    with serving(statuses) as port:
        config = SimpleNamespace(api_url=f"http://127.0.0.1:{port}/", api_ca=None)
        probe = proof.Probe(None, config, {"kind": "api", "row_hosts": [], "twins": {}})
        until(lambda: probe.poll() == "working")
        assert statuses == []
        statuses.append(200)
        assert proof.api_answers(config)
    assert not proof.api_answers(config)


def test_a_slow_api_keeps_no_other_service_waiting(monkeypatch):
    may_answer = threading.Event()
    monkeypatch.setattr(proof, "api_answers", lambda _config: may_answer.wait(5) or True)
    probe = proof.Probe(None, None, {"kind": "api", "row_hosts": [], "twins": {}})
    assert [probe.poll(), probe.poll()] == [None, None]
    may_answer.set()
    until(lambda: probe.poll() == "working")


def test_an_api_with_a_private_certificate_is_trusted_only_with_its_ca(tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    subject = ["-subj", "/CN=api", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", *subject, "-keyout", key, "-out", certificate],
        check=True,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with serving([300], context) as port:
        url = f"https://127.0.0.1:{port}/"
        answers = [proof.api_answers(SimpleNamespace(api_url=url, api_ca=ca)) for ca in (None, certificate.read_text())]
    assert answers == [False, True]


def test_a_service_is_silent_if_any_of_its_backends_is():
    orders = [{"kind": "volume", "row_hosts": ["a", "b"]}, {"kind": "backup", "row_hosts": ["a"]}]
    helper = SimpleNamespace(answer=lambda asked: [host == "a" for _kind, host in asked])
    assert proof.silent(helper, orders) == orders[:1]
