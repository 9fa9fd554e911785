"""When a service may stop, and what stands guard meanwhile."""

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError

STOCK = {"location": "new", "addon": None}


def outcomes(result):
    return {kind: event["outcome"] for kind, event in result["events"].items()}


def test_a_backup_service_restarts_behind_its_cordon_and_its_diversion(host):
    host.add("backup", driver=3)
    result = host.roll()
    assert host.did() == [
        *("cordon c1", "guard backup", "override backup=30", "restart backup", "hold backup"),
        *("release backup", "uncordon c1", "mark {'stale:backup': None}", "end_override"),
    ]
    assert (host.when("guard backup"), host.when("release backup"), host.peers) == (0.4, 6.4, ["c2", "c3"])
    assert (outcomes(result), result["changed"], result["has_failure"]) == ({"backup": "serving"}, True, False)
    assert result["notice"] == ""


def test_idle_services_stop_together(host):
    for kind in ("api", "backup"):
        host.add(kind)
    host.roll()
    assert [what for what in host.did() if what.startswith("override")] == ["override api=30 backup=30"]


def test_an_api_needs_no_guard_and_a_volume_service_only_its_diversion(host):
    host.add("api")
    host.add("volume")
    host.roll()
    assert host.did("mark") == [
        *("guard volume", "override api=30 volume=130", "restart api", "restart volume"),
        *("release volume", "end_override"),
    ]


def test_the_only_backup_service_is_not_cordoned(host):
    host.add("backup", order={"cordon": False, "stand_ins": []})
    assert outcomes(host.roll()) == {"backup": "serving"}
    assert "cordon c1" not in host.did()


@pytest.mark.parametrize(
    ("reports_from", "other_zone", "released"),
    [(0, {}, 3), (9, {}, 9), (0, {"zone": "edge"}, 61), (0, {"zone": "edge", "silent_for": 61}, 3)],
)
def test_a_stock_scheduler_gets_no_backup_until_each_zone_has_reported(host, reports_from, other_zone, released):
    host.add("scheduler", loads=("new", None), order={"stand_ins": []})
    host.reports_from, host.row["c3"] = reports_from, other_zone
    assert outcomes(host.roll(expect=STOCK)) == {"scheduler": "serving"}
    assert (host.when("hold scheduler"), host.when("release scheduler")) == (1, released)


@pytest.mark.parametrize(("start", "released"), [(5, 6), (100, 61)])
def test_twins_get_no_job_that_a_starting_volume_service_would_fail(host, start, released):
    host.add("volume", start=start, driver=10, order={"twins": {"c1": 1}})
    host.roll(start_timeout=200)
    assert (host.when("hold volume"), host.when("release volume")) == (1, released)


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
    assert 5 < host.now < 5.3
    assert outcomes(host.roll(progress=first["progress"])) == {kind: "serving"}
    assert 25 <= min(when for when, what in host.log if what.startswith("guard")) < 25.6


def test_a_job_that_arrives_before_the_diversion_is_up_is_awaited_too(host):
    host.add("volume")
    host.look_takes = 0.01
    host.job("volume", 0.005, 3)
    host.roll()
    assert host.did()[:3] == ["guard volume", "release volume", "guard volume"]
    assert host.when("restart volume") == 3.1


def test_no_stop_begins_and_no_cordon_stays_for_long_without_the_controller(host):
    host.add("volume", stop=50)
    host.add("backup")
    host.job("backup", 0, 20)
    assert host.call()["pending"].startswith("cinder-backup waits")
    assert (host.when("uncordon c1"), host.times("restart backup")) == (5.1, [])


def test_no_stop_begins_after_a_look_that_hung(host):
    host.add("volume")
    host.look_takes = 20
    assert "pending" in host.call()
    assert not host.times("restart volume") and not host.guards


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


def test_nothing_stops_without_rabbitmq(host):
    host.add("volume")
    host.bus_down = [(0, 400)]
    with pytest.raises(RolloutError, match=r"cinder-volume was not stopped.*refused"):
        host.roll()
    assert (host.did(), host.now) == ([], pytest.approx(30, abs=0.25))


def test_a_short_outage_of_rabbitmq_is_outlasted_and_forgotten(host):
    host.add("volume")
    host.bus_down = [(0, 20)]
    result = host.roll()
    assert host.when("restart volume") == 20
    assert "hindered" not in result["events"]["volume"]


def test_a_service_that_is_down_needs_no_diversion_no_stand_in_and_no_drain(host):
    host.add("volume", state="inactive", stop=0)
    host.job("volume", 0)
    host.bus_down, host.silent = [(0, 1)], {"c2": [(0, 400)]}
    assert outcomes(host.roll()) == {"volume": "serving"}


def test_a_diversion_that_lapsed_before_the_signal_makes_only_its_service_start_over(host):
    host.add("volume")
    host.add("api")
    host.lost = {"volume": [(0, 0.05)]}
    assert host.roll()["notice"] == ""
    assert (host.times("restart api"), len(host.times("guard volume"))) == ([0], 2)
    assert host.times("restart volume") == host.times("guard volume")[1:]


def test_a_diversion_that_lapses_during_the_stop_is_reported(host):
    host.add("volume")
    host.lost = {"volume": [(0.6, 400)]}
    assert "connection to RabbitMQ (reset)" in host.roll()["notice"]


def test_a_stop_of_any_length_keeps_its_diversion(host):
    host.add("volume", stop=125)
    assert host.roll()["notice"] == ""
    assert host.when("release volume") == 125.2


def test_a_failing_run_sees_its_restarts_through_and_then_lifts_the_cordon(host):
    host.add("volume", stop=20)
    host.add("backup", stop=10)
    host.add("api")
    host.database_down = [(1, 5)]
    with pytest.raises(RolloutError, match="database failed"):
        host.roll()
    assert [host.when(f"release {name}") for name in ("backup", "volume")] == [12.4, 20.4]
    assert (host.when("uncordon c1"), host.when("end_override")) == (20.4, 20.4)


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
    assert first["pending"].startswith("cinder-volume waits") and 5 < host.now < 5.3
    assert host.roll(only_wait=True, progress=first["progress"]) == {"changed": False}
    assert (set(host.did()), host.now) == ({"cordon c1"}, pytest.approx(14, abs=0.15))


def test_a_host_that_stays_busy_is_uncordoned_and_names_the_busy_service(host):
    host.add("volume")
    host.add("backup")
    host.job("volume", 0)
    assert outcomes(host.roll(only_wait=True)) == {"volume": "busy"}
    assert host.when("uncordon c1") == 100
