"""The lease, and the other marks in its table."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._inside import lease, main, marks
from rabbitmq import until


def take(helper, run, dead_run=None):
    return helper.take_lease({"id": run, "who": "o'p"}, dead_run)["id"]


def expire_in(helper, seconds):
    helper._database.write(f"UPDATE rollout_cinder_marks SET expires_at = UTC_TIMESTAMP() + INTERVAL {seconds} SECOND")


def has_table(helper):
    return bool(helper._database.rows("SHOW TABLES LIKE 'rollout_cinder_marks'"))


def test_a_live_lease_is_never_taken_over(helper):
    assert helper.marks() == {}
    assert take(helper, "first") == "first"
    assert helper.marks()["lock"] == {"id": "first", "who": "o'p", "remaining": pytest.approx(59.5, abs=0.5)}
    expire_in(helper, 3)
    assert [take(helper, "second"), take(helper, "second", dead_run="third"), take(helper, "first")] == ["first"] * 3
    assert helper.marks()["lock"]["remaining"] > 50


def test_a_lease_that_has_lapsed_or_whose_run_is_known_to_be_dead_is(helper):
    take(helper, "first")
    assert take(helper, "second", dead_run="first") == "second"
    expire_in(helper, -1)
    assert list(helper.marks()) == ["lapsed_lock"]
    assert take(helper, "third") == "third"


def test_a_lease_counts_until_its_last_second_is_over(helper):
    take(helper, "first")
    expire_in(helper, 0)
    [(name, holder)] = helper.marks().items()
    assert (name == "lock") == (holder["remaining"] == 0)


@pytest.mark.parametrize("lapsed", [False, True])
def test_of_many_at_once_exactly_one_wins(helper, lapsed):
    if lapsed:
        take(helper, "old")
        expire_in(helper, -1)
    with ThreadPoolExecutor(8) as threads:
        winners = set(threads.map(lambda run: take(helper, run), "abcdefgh"))
    assert len(winners) == 1 and "old" not in winners


def test_a_table_that_an_ending_run_drops_is_made_again_but_not_for_ever(helper, monkeypatch):
    creations = iter(["DO 0", marks.CREATE])
    write = helper._database.write
    monkeypatch.setattr(helper._database, "write", lambda _create: write(next(creations, "DO 0")))
    assert take(helper, "first") == "first"
    write("DROP TABLE rollout_cinder_marks")
    with pytest.raises(RolloutError, match="keeps vanishing"):
        take(helper, "first")


@pytest.mark.parametrize("holder", [None, "another"])
def test_a_run_without_the_lease_may_not_work(helper, holder):
    if holder:
        take(helper, holder)
    with pytest.raises(RolloutError, match="lost the lock"):
        helper.keep_lease("ours")


def test_the_lease_is_renewed_for_as_long_as_a_task_lasts_even_past_an_error(helper, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.02)
    take(helper, "ours")
    helper.keep_lease("ours")
    helper._database.write("RENAME TABLE rollout_cinder_marks TO away")
    time.sleep(0.1)
    helper._database.write("RENAME TABLE away TO rollout_cinder_marks")
    expire_in(helper, 5)
    until(lambda: helper.marks()["lock"]["remaining"] > 50, 2)
    helper.let_go()
    time.sleep(0.1)
    expire_in(helper, 5)
    time.sleep(0.1)
    assert helper.marks()["lock"]["remaining"] <= 5


def test_only_the_holder_releases_and_the_table_goes_with_its_last_row(helper):
    helper.release_lease("ours")
    take(helper, "ours")
    for other in ("another", "theirs"):
        helper.release_lease(other)
        assert list(helper.marks()) == ["lock"]
    helper.release_lease("ours")
    assert not has_table(helper)


@pytest.mark.parametrize("name", ["journey", "stale:api:c1"])
def test_other_marks_outlast_the_lease(helper, name):
    take(helper, "ours")
    helper.mark({name: "first", "gone": True})
    helper.mark({name: {"key": "a:b'; --"}, "gone": None})
    helper.release_lease("ours")
    helper.release_lease("ours")
    assert helper.marks() == {name: {"key": "a:b'; --"}}


def test_a_failure_of_the_database_is_put_in_words(helper):
    reply = json.loads(main.answer(helper, b'["mark", [{"a": 1}], {}]'))
    assert reply["error"].startswith("Cinder's database failed: (1146") and "REPLACE" not in reply["error"]
