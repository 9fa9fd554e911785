"""The runtime socket's client, against a table that answers as HAProxy does."""

import socketserver
import tempfile
import threading
import time

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host import haproxy

STATUS = {"drain": "DRAIN", "maint": "MAINT", "ready": "UP 1/2"}


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(f"{self.answer(self.rfile.readline().decode().split())}\n".encode())

    def answer(self, words):
        table = self.server
        if words[:2] == ["show", "cli"]:
            return table.level
        if words[:2] == ["show", "info"]:
            return f"Pid: {table.pid}"
        if words[0] == "show":
            rows = [
                f"{path.replace('/', ',')},0,{table.sessions.get(path, 0)},{table.status[path]},{address}\n"
                for path, address in table.addresses.items()
            ]
            return table.header + "".join(rows)
        if table.level != "admin":
            return "Permission denied"
        table.status[words[2]] = STATUS[words[4]]
        return ""


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr(haproxy, "DRAINED", tmp_path / "marks")
    with tempfile.TemporaryDirectory() as short, socketserver.UnixStreamServer(f"{short}/s", Handler) as server:
        server.level, server.sessions, server.header = "admin", {}, "# pxname,svname,qcur,scur,status,addr\n"
        server.pid = 1
        server.addresses = {
            "inner/a": "192.0.2.1:8776",
            "inner/b": "192.0.2.2:8776",
            "outer/a": "198.51.100.1:8776",
            "public/a-public": "192.0.2.1:8776",
            "keystone/a": "192.0.2.1:5000",
        }
        server.status = dict.fromkeys(server.addresses, "UP")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        (haproxy.DRAINED / haproxy.WATCHER).unlink(missing_ok=True)
        server.shutdown()


def apply(table, state, socket=None, servers=("a",)):
    where = {"socket_path": socket or table.server_address, "backends": ["inner", "outer", "elsewhere"]}
    return haproxy.apply({**where, "state": state, "servers": servers, "timeout": 1})


def out(table):
    return {path for path, status in table.status.items() if not status.startswith("UP")}


def test_every_way_to_the_api_is_drained_and_put_back(table):
    assert apply(table, "drained")["changed"]
    assert out(table) == {"inner/a", "outer/a", "public/a-public"}
    assert apply(table, "restored")["changed"]
    assert out(table) == set()
    assert not haproxy.DRAINED.exists()
    assert not apply(table, "restored")["changed"]


def reload(table):
    table.status, table.pid = dict.fromkeys(table.addresses, "UP"), table.pid + 1


def test_a_drain_outlasts_a_reload_until_it_is_restored(table):
    apply(table, "drained")
    drained = out(table)
    reload(table)
    deadline = time.monotonic() + 10
    while out(table) != drained:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    apply(table, "restored", servers=[])
    reload(table)
    time.sleep(0.3)
    assert out(table) == set()


def test_a_reload_in_the_middle_of_a_drain_does_not_undo_it(table, monkeypatch):
    table.sessions["inner/a"] = 1
    pauses = iter([lambda: None, lambda: (reload(table), table.sessions.clear())])
    monkeypatch.setattr(haproxy.processes, "run_detached", lambda _work: None)
    monkeypatch.setattr(haproxy.time, "sleep", lambda _seconds: next(pauses, lambda: None)())
    apply(table, "drained")
    assert {table.status[path] for path in ("inner/a", "outer/a", "public/a-public")} == {"MAINT"}


def test_an_api_that_is_not_named_as_serving_stays_out(table):
    apply(table, "drained", servers=["a", "b"])
    apply(table, "restored", servers=["b"])
    assert out(table) == {"inner/a", "outer/a", "public/a-public"}


def test_what_the_operator_took_out_stays_out(table):
    table.status["outer/a"] = table.status["public/a-public"] = "MAINT"
    apply(table, "drained")
    apply(table, "restored")
    assert out(table) == {"outer/a", "public/a-public"}


def test_a_request_that_does_not_end_undoes_the_drain(table):
    table.sessions["public/a-public"] = 1
    with pytest.raises(RolloutError, match="public/a-public still had API requests"):
        apply(table, "drained")
    assert out(table) == set()


def test_servers_without_a_port_are_not_taken_for_one(table):
    table.addresses.update({"inner/a": "192.0.2.1:0", "keystone/a": "192.0.2.1:0"})
    apply(table, "drained")
    assert out(table) == {"inner/a", "outer/a"}


def test_a_survey_shows_what_would_not_be_drained(table):
    table.level = "operator"
    table.addresses["cinder_admin/a"], table.status["cinder_admin/a"] = "203.0.113.1:8776", "UP"
    survey = apply(table, "surveyed")["survey"]
    assert (survey["admin"], survey["unlisted"]) == (False, ["cinder_admin"])


def test_the_first_socket_that_exists_is_used(table, tmp_path):
    assert apply(table, "surveyed", f"{tmp_path}/absent:{table.server_address}")["survey"]["admin"]
    with pytest.raises(RolloutError, match="outside any container"):
        apply(table, "surveyed", f"{tmp_path}/absent")


def test_another_kind_of_socket_is_named(table):
    table.header = "Unknown command"
    with pytest.raises(RolloutError, match="is not HAProxy's `stats socket`"):
        apply(table, "surveyed")
