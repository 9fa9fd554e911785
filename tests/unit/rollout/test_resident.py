"""The process that keeps a host's agent, with a stand-in for Cinder's Python."""

import json
import os
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._common import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host import agent, resident


@contextmanager
def remembering_agent(_site):
    operations = []

    def exchange(request):
        operations.append(json.loads(request)["operation"])
        return json.dumps({"result": [os.getpid(), operations]}).encode() + b"\n"

    yield agent.Agent(exchange)


@pytest.fixture
def site(monkeypatch, tmp_path_factory):
    monkeypatch.setattr(resident, "SOCKETS", tmp_path_factory.mktemp("s") / "run")
    monkeypatch.setattr(resident, "IDLE_SECONDS", 1)
    monkeypatch.setattr(agent, "started", remembering_agent)
    return SimpleNamespace(run={"id": "run"}, layout={})


def ask(site, operation):
    with resident.borrowed(site) as helper:
        return helper(operation)


def test_one_agent_serves_the_run_and_lets_go_between_tasks(site):
    pid, _operations = ask(site, "hold")
    assert ask(site, "look") == [pid, ["hold", "let_go", "look"]]
    resident.dismiss(site)
    assert os.waitpid(pid, 0) == (pid, 0)
    assert not resident.SOCKETS.exists()


def test_it_leaves_by_itself_when_the_run_is_gone(site):
    pid, _operations = ask(site, "look")
    os.waitpid(pid, 0)
    assert not list(resident.SOCKETS.glob("*"))


def test_a_killed_one_is_replaced(site):
    pid, _operations = ask(site, "look")
    os.kill(pid, 9)
    os.waitpid(pid, 0)
    other, operations = ask(site, "look")
    os.waitpid(other, 0)
    assert other != pid and operations == ["look"]


def test_an_agent_that_cannot_start_says_why(site, monkeypatch):
    def refuse(_site):
        raise RolloutError("There is no user cinder.")

    monkeypatch.setattr(agent, "started", refuse)
    with pytest.raises(RolloutError, match="no user cinder"):
        ask(site, "x" * 2**20)
