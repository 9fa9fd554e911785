"""No service stops unless those who are to do its work are there at that moment."""

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError

LACK = "c3 to stand in for its duty (1 of the 2 needed are there)"


def obstacle(host, **arguments):
    try:
        result = host.roll(**arguments)
    except RolloutError as error:
        assert arguments["only_wait"]
        return str(error)
    assert not result["changed"]
    return result["obstacle"]


def needing(needed, *hosts):
    return {"stand_ins": [{"duty": "its duty", "hosts": list(hosts), "needed": needed}]}


@pytest.mark.parametrize("kind", ["scheduler", "volume", "backup"])
@pytest.mark.parametrize("only_wait", [False, True])
@pytest.mark.parametrize("trouble", [None, {"disabled": 1}, {"silent_for": 61}], ids=["silent", "disabled", "down"])
def test_without_them_the_run_says_whom_it_waits_for_and_stops_with_nothing_touched(host, kind, only_wait, trouble):
    host.add(kind)
    host.row, host.silent = ({"c3": trouble}, {}) if trouble else ({}, {"c3": [(0, 400)]})
    first = host.call(only_wait=only_wait)
    assert first["pending"] == f"cinder-{kind} waits for {LACK}"
    found = obstacle(host, only_wait=only_wait, progress=first["progress"])
    assert found.startswith(f"cinder-{kind} was not stopped: for 30 s it waited for {LACK}.")
    assert (host.did(), host.now) == ([], pytest.approx(30, abs=0.35))


def test_what_has_restarted_meanwhile_is_still_reported(host):
    host.add("scheduler")
    host.add("api")
    host.silent["c3"] = [(0, 400)]
    result = host.roll()
    assert [event["outcome"] for event in result["events"].values()] == ["deferred", "serving"]
    assert LACK in result["obstacle"]


def test_one_that_comes_back_is_waited_for(host):
    host.add("scheduler")
    host.silent["c2"] = [(0, 20)]
    assert "hindered" not in host.roll()["events"]["scheduler"]
    assert host.when("restart scheduler") == 20


def test_short_absences_in_a_long_wait_do_not_add_up(host):
    host.add("scheduler")
    host.add("backup", order={"stand_ins": []})
    host.job("backup", 0, 60)
    host.silent["c2"] = [(0, 1), (40, 50)]
    assert host.roll(only_wait=True) == {"changed": False}


def test_only_as_many_as_are_needed_must_be_there(host):
    host.add("volume", order=needing(1, "c2", "c3"))
    host.silent["c2"] = [(0, 400)]
    host.roll()
    assert host.times("restart volume") == [0]


def test_one_that_dies_during_a_long_drain_ends_the_cordon_and_prevents_the_stop(host):
    host.add("backup")
    host.job("backup", 0, 70)
    host.silent["c3"] = [(50, 400)]
    assert LACK in obstacle(host)
    assert (host.did(), host.when("uncordon c1")) == (["cordon c1", "uncordon c1"], 59)


def test_one_that_dies_just_before_the_end_of_the_drain_prevents_the_stop(host):
    host.add("volume")
    host.job("volume", 0, 54)
    host.silent["c3"] = [(50, 400)]
    assert LACK in obstacle(host)


@pytest.mark.parametrize(("is_writing", "stops"), [(True, 20), (False, 35.4)])
def test_a_backup_service_that_is_writing_may_be_silent_for_a_while(host, is_writing, stops):
    host.add("backup")
    host.job("backup", 0, 20)
    host.job("backup", 0, 400 * is_writing, host="c3", name="theirs")
    host.silent["c3"] = [(5, 35)]
    host.roll()
    assert host.when("restart backup") == stops


def test_an_api_is_not_kept_waiting_long_for_another_services_stand_ins(host):
    host.add("backup", order={"deferrable": True})
    host.silent["c3"] = [(0, 400)]
    assert host.roll()["events"]["backup"]["outcome"] == "deferred"
    assert (host.did(), host.now) == ([], pytest.approx(15, abs=0.3))


@pytest.mark.parametrize(("listeners", "answers", "stops"), [(1, 3, True), (1, 2, False), (4, 12, True), (4, 8, False)])
def test_a_service_does_not_count_as_its_own_twin(host, listeners, answers, stops):
    host.add("backup", order={**needing(2, "c1", "c1"), "twins": {"c1": 2}, "listeners": listeners, "cordon": False})
    host.namesakes = answers
    assert ("events" in host.call()) == stops
