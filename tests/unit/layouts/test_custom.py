import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.custom import judge

FOUND = {"active": "old", "starts": {"api": "1", "backup": None}}


@pytest.mark.parametrize(
    ("step", "now", "is_whole", "problem"),
    [
        ("stage", {}, True, None),
        ("activate", {"active": "new"}, True, None),
        ("stage", {"starts": {"api": "1", "backup": "2"}}, True, None),
        ("stage", {}, False, "left no Cinder at new"),
        ("stage", {"active": "new"}, True, "switched the host"),
        ("activate", {}, True, "left the host on old"),
        ("activate", {"active": "new", "starts": {"api": "2", "backup": None}}, True, "restarted api,"),
        ("stage", {"starts": {"api": None, "backup": None}}, True, "restarted api,"),
    ],
)
def test_what_the_operators_tasks_did_is_judged(step, now, is_whole, problem):
    found = judge(step, "new", FOUND, {**FOUND, **now}, is_whole=is_whole)
    assert problem in found if problem else found is None
