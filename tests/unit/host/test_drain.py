"""When a service may stop, and what stands guard meanwhile."""

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError

STOCK_SCHEDULER = {"table_lock_until": "answering", "drain": True, "backup_hosts": ["c2"]}


def outcomes(result):
    return {kind: event["outcome"] for kind, event in result["events"].items()}


def test_a_backup_service_stops_behind_its_cordon_the_lock_and_its_diversion(host):
    host.add("backup")
    result = host.roll()
    assert host.did() == [
        *("cordon c1", "guard lock", "guard backup", "override backup=30", "restart backup", "report_down c1"),
        *("release backup", "release lock", "uncordon c1", "mark {'stale:backup': None}", "end_override"),
    ]
    assert host.times("guard lock") == [0.3]
    assert host.when("release backup") == host.times("release lock")[0] == pytest.approx(1.3, abs=0.15)
    assert (outcomes(result), result["changed"], result["has_failure"]) == ({"backup": "serving"}, True, False)
    assert result["notice"] == ""


def test_an_api_needs_no_guard_and_a_volume_service_only_its_diversion(host):
    host.add("api")
    host.add("volume")
    host.roll()
    assert host.did("mark") == [
        *("guard volume", "override api=30 volume=130", "restart api", "restart volume"),
        *("release volume", "end_override"),
    ]


def test_the_only_backup_service_is_not_cordoned_and_keeps_the_lock_until_it_answers(host):
    host.add("backup", order={"cordon": False, "table_lock_until": "answering"}, heard="answering")
    host.roll()
    assert not {"cordon c1", "report_down c1"} & set(host.did())
    assert (host.when("release backup"), host.when("release lock"), host.when("uncordon c1")) == (1.4, 3.4, 13.4)


def test_a_stock_scheduler_hears_from_the_backup_services_before_the_lock_ends(host):
    host.add("scheduler", order=STOCK_SCHEDULER)
    host.roll()
    assert host.did("mark")[-4:] == ["ask backup@c2", "ask scheduler@c1", "release lock", "end_override"]


def test_a_scheduler_with_the_addon_waits_for_nothing(host):
    host.add("scheduler")
    host.job("scheduler", 0)
    host.roll()
    assert host.did("mark", "override", "end_override") == ["guard scheduler", "restart scheduler", "release scheduler"]


@pytest.mark.parametrize("kind", ["volume", "backup"])
def test_its_own_job_is_awaited_with_nothing_held(host, kind):
    host.add(kind)
    host.job(kind, 0, 25)
    host.job(kind, 0, host="c2", name="elsewhere")
    first = host.call()
    assert first["pending"] == f"cinder-{kind} waits for {kind} j1 (creating, unchanged for 1 s)"
    assert 10 < host.now < 10.3
    assert outcomes(host.roll(progress=first["progress"])) == {kind: "serving"}
    assert 25 <= min(when for when, what in host.log if what.startswith("guard")) < 25.6


def test_a_job_that_arrives_before_the_guards_are_up_is_awaited_too(host):
    host.add("backup")
    host.job("backup", 0.2, 5)
    host.roll()
    assert host.did()[1:6] == ["guard lock", "guard backup", "release backup", "release lock", "guard lock"]
    assert host.when("restart backup") == 5.4


def test_an_idle_service_does_not_wait_for_a_busy_one_nor_pause_in_mid_restart(host):
    host.add("volume", start=15)
    host.add("backup")
    host.job("backup", 0)
    result = host.call()
    assert host.times("restart volume") == [0]
    assert outcomes({"events": result["progress"]}) == {"volume": "serving", "backup": None}


@pytest.mark.parametrize(("deferrable", "outcome", "seconds"), [(True, "deferred", 4), (False, "busy", 100)])
def test_a_busy_service_is_left_running_and_uncordoned(host, deferrable, outcome, seconds):
    host.add("backup", order={"deferrable": deferrable})
    host.job("backup", 0)
    result = host.roll()
    assert set(host.did()) == {"cordon c1", "uncordon c1"}
    assert host.when("uncordon c1") == seconds
    assert (outcomes(result), result["changed"], result["has_failure"]) == ({"backup": outcome}, False, False)
    assert [job["id"] for job in result["events"]["backup"]["jobs"]] == ["j1"]


def test_nothing_has_changed_where_every_service_was_left(host):
    for kind in ("volume", "backup"):
        host.add(kind, order={"deferrable": kind == "volume"})
        host.job(kind, 0)
    result = host.roll()
    assert (outcomes(result), result["changed"]) == ({"volume": "deferred", "backup": "busy"}, False)


@pytest.mark.parametrize(("given_up", "override"), [("j1", "volume=10"), ("another", None)])
def test_only_a_job_that_was_given_up_is_not_awaited(host, given_up, override):
    host.add("volume")
    host.job("volume", 0)
    host.roll(give_up=[given_up])
    assert [what for what in host.did() if what.startswith("override")] == [f"override {override}"] * bool(override)


def test_giving_up_a_job_elsewhere_does_not_shorten_the_stop(host):
    host.add("volume")
    host.roll(give_up=["j1"])
    assert "override volume=130" in host.did()


def test_a_slow_look_at_the_jobs_gets_a_fifth_of_the_time(host):
    host.add("volume")
    host.job("volume", 0)
    host.look_takes = 2
    for only_wait in (False, True):
        host.log.clear()
        host.now, host.look_takes = 0, 0.4
        host.call(only_wait=only_wait)
        assert host.times("jobs")[1:3] == pytest.approx([2, 4], abs=0.25)


def test_without_the_lock_only_those_that_need_none_go_on(host):
    host.add("volume")
    host.add("backup")
    host.table_busy = [(0, 15)]
    assert host.call()["pending"] == "cinder-backup waits for a gap in the requests"
    assert host.times("restart volume") and not host.times("guard backup")


def test_the_lock_is_not_passed_from_one_service_to_the_next(host):
    host.add("scheduler", order=STOCK_SCHEDULER)
    host.add("backup")
    host.job("backup", 0, 1)
    host.roll()
    assert [what for what in host.did() if what.endswith("lock")] == ["guard lock", "release lock"] * 2
    assert host.times("restart backup")[0] > host.times("release lock")[0]


def test_the_lock_ends_after_40_s_with_a_warning(host):
    host.add("backup", stop=50)
    host.add("api", stop=50)
    result = host.roll()
    assert (host.when("release lock"), host.when("release backup")) == (40.4, 50.4)
    assert "ended before cinder-backup" in result["notice"] and "40 s at most" in result["notice"]
    assert "warnings" not in result["events"]["api"]


def test_nothing_stops_without_rabbitmq(host):
    host.add("volume")
    host.bus_down = [(0, 20), (20.5, 400)]
    host.job("volume", 20, 20.6)
    with pytest.raises(RolloutError, match=r"cinder-volume was not stopped.*refused"):
        host.roll()
    assert (host.did(), host.now) == ([], pytest.approx(30, abs=0.25))


def test_a_short_outage_of_rabbitmq_is_outlasted_and_forgotten(host):
    host.add("volume")
    host.bus_down = [(0, 20)]
    result = host.roll()
    assert host.when("restart volume") == 20
    assert "bus_lost" not in result["events"]["volume"]


def test_a_service_that_is_down_needs_no_diversion(host):
    host.add("volume", state="inactive", stop=0, order={"drain": False})
    host.bus_down = [(0, 400)]
    assert outcomes(host.roll()) == {"volume": "serving"}


@pytest.mark.parametrize("guard", ["lock", "backup"])
def test_a_guard_that_lapsed_before_the_signal_makes_only_its_service_start_over(host, guard):
    host.add("backup")
    host.add("api")
    host.lost = {guard: [(0, 0.35)]}
    assert host.roll()["notice"] == ""
    assert (host.times("restart api"), len(host.times("guard backup"))) == ([0.3], 2)
    assert host.times("restart backup") == host.times("guard backup")[1:]


@pytest.mark.parametrize(("kind", "guard", "words"), [("backup", "lock", "table"), ("volume", "volume", "RabbitMQ")])
def test_a_guard_that_lapses_during_the_stop_is_reported(host, kind, guard, words):
    host.add(kind)
    host.lost = {guard: [(0.6, 400)]}
    result = host.roll()
    assert words in result["notice"] and "(reset)" in result["notice"]
    assert list(result["events"][kind]["warnings"]) == [guard]


def test_a_failing_run_sees_a_stop_through_but_holds_nothing_else(host):
    host.add("volume", stop=20)
    host.add("backup", stop=10)
    host.add("api")
    host.database_down = [(1, 400)]
    with pytest.raises(RolloutError, match="database failed"):
        host.roll()
    assert [host.when(f"release {name}") for name in ("lock", "backup", "volume")] == [3.4, 10.4, 20.4]
    assert host.when("end_override") == 20.4


def test_a_failing_run_does_not_wait_for_ever(host):
    host.add("scheduler", stop=1000)
    host.add("api")
    host.database_down = [(1, 400)]
    with pytest.raises(RolloutError, match="database failed"):
        host.roll()
    assert host.when("end_override") == 133.1


def test_waiting_for_a_whole_host_ends_when_all_are_idle_at_once_and_keeps_the_cordon(host):
    host.add("volume")
    host.add("backup")
    host.job("volume", 0, 8)
    host.job("backup", 7, 14)
    first = host.call(only_wait=True)
    assert first["pending"].startswith("cinder-backup waits") and 10 < host.now < 10.3
    assert host.roll(only_wait=True, progress=first["progress"]) == {"changed": False}
    assert (set(host.did()), host.now) == ({"cordon c1"}, pytest.approx(14, abs=0.15))


def test_a_host_that_stays_busy_is_uncordoned_and_names_the_busy_service(host):
    host.add("volume")
    host.add("backup")
    host.job("volume", 0)
    assert outcomes(host.roll(only_wait=True)) == {"volume": "busy"}
    assert host.when("uncordon c1") == 100
