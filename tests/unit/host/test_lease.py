"""What the lock task makes of the helper's answers. tests/servers has the lease itself."""

from types import SimpleNamespace
from unittest.mock import Mock, call

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host import dispatch, lease
from ansible_collections.rollout.cinder.plugins.module_utils._host.helper import process
from ansible_collections.rollout.cinder.plugins.module_utils._records import HostDescription

RUN = {"id": "ours", "action": "upgrade", "who": "op@desk", "pid": 7, "since": "03:00"}
LAYOUT = SimpleNamespace(config=SimpleNamespace(run=RUN, holds_lease=True))


@pytest.fixture
def helper(monkeypatch):
    helper = Mock()
    monkeypatch.setattr(lease.daemon, "dismiss", helper.dismiss)
    monkeypatch.setattr(process, "started", lambda _layout: Mock(__enter__=lambda _: helper, __exit__=lambda *_: None))
    monkeypatch.setattr(dispatch.os, "umask", int)
    return helper


def change(helper, state):
    return lease.change(LAYOUT, helper, {"state": state, "dead_run": "dead"})


@pytest.mark.parametrize("other", ["another", "theirs"])
def test_a_run_goes_on_only_as_the_holder(helper, other):
    helper.take_lease.return_value = {**RUN, "id": "".join(RUN["id"])}
    change(helper, "taken")
    assert helper.mock_calls == [call.take_lease(RUN, "dead")]
    helper.take_lease.return_value = {**RUN, "id": other, "remaining": 9}
    with pytest.raises(RolloutError, match=r"holds the lock: upgrade by op@desk.* lapses in 10 s"):
        change(helper, "taken")


def test_every_host_lifts_the_cordons_and_dismisses_its_helper_even_if_the_release_fails(helper):
    change(helper, "left")
    helper.release_lease.side_effect = RolloutError("database")
    with pytest.raises(RolloutError):
        change(helper, "released")
    assert helper.mock_calls == [
        *(call.uncordon_all(), call.dismiss("ours")),
        *(call.uncordon_all(), call.release_lease("ours"), call.dismiss("ours")),
    ]


def unpin(check_mode=False, **arguments):
    site = {**dict.fromkeys(HostDescription.__annotations__), "run": RUN, "layout": {"store": "directories"}}
    return dispatch.perform("unpin", {"marks": {"a": 1}, **arguments}, site, check_mode)


def test_a_change_begins_with_the_lease_and_ends_with_its_marks(helper):
    assert unpin(then_mark={"b": 2}) == {"changed": True}
    assert helper.mock_calls == [call.keep_lease("ours"), call.unpin({"a": 1}), call.mark({"b": 2})]


def test_nothing_changes_in_a_dry_run_with_a_wrong_argument_or_without_the_lease(helper):
    with pytest.raises(RolloutError, match="dry run"):
        unpin(check_mode=True)
    with pytest.raises(RolloutError, match="then_mrak"):
        unpin(then_mrak={})
    helper.keep_lease.side_effect = RolloutError("lost")
    with pytest.raises(RolloutError, match="lost"):
        unpin()
    assert helper.mock_calls == [call.keep_lease("ours")]
