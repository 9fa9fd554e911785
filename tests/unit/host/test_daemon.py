"""The process that keeps a host's helper, with a stand-in for Cinder's Python."""

import json
import os
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host.helper import daemon, process


@contextmanager
def remembering_helper(_layout):
    operations = []

    def exchange(request):
        operations.append(json.loads(request)[0])
        return json.dumps({"result": [os.getpid(), operations]}).encode() + b"\n"

    yield exchange


@pytest.fixture
def layout(monkeypatch, tmp_path_factory):
    monkeypatch.setattr(daemon, "SOCKETS", tmp_path_factory.mktemp("s") / "run")
    monkeypatch.setattr(daemon, "IDLE_SECONDS", 1)
    monkeypatch.setattr(process, "running", remembering_helper)
    return SimpleNamespace(config=SimpleNamespace(run={"id": "run"}), data={})


def ask(layout, operation):
    with daemon.borrowed(layout) as helper:
        return getattr(helper, operation)()


def test_one_helper_serves_the_run_and_lets_go_between_tasks(layout):
    pid, _operations = ask(layout, "hold")
    assert ask(layout, "look") == [pid, ["hold", "let_go", "look"]]
    daemon.dismiss("run")
    assert os.waitpid(pid, 0) == (pid, 0)
    assert not daemon.SOCKETS.exists()


def test_it_leaves_by_itself_when_the_run_is_gone(layout):
    pid, _operations = ask(layout, "look")
    os.waitpid(pid, 0)
    assert not list(daemon.SOCKETS.glob("*"))


def test_a_killed_one_is_replaced(layout):
    pid, _operations = ask(layout, "look")
    os.kill(pid, 9)
    os.waitpid(pid, 0)
    other, operations = ask(layout, "look")
    os.waitpid(other, 0)
    assert other != pid and operations == ["look"]


def test_a_helper_that_cannot_start_says_why(layout, monkeypatch):
    def refuse(_layout):
        raise RolloutError("There is no user cinder.")

    monkeypatch.setattr(process, "running", refuse)
    with pytest.raises(RolloutError, match="no user cinder"):
        ask(layout, "x" * 2**20)


def test_a_task_whose_helper_is_killed_fails_but_can_get_another(layout):
    with daemon.borrowed(layout) as helper:
        pid, _operations = helper.look()
        os.kill(pid, 9)
        os.waitpid(pid, 0)
        with pytest.raises(RolloutError, match="was killed"):
            helper.look()
        other, operations = helper.tidy()
    os.waitpid(other, 0)
    assert other != pid and operations == ["tidy"]
