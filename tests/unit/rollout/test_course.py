"""Which task files a run and a wave go through."""

import pytest
from ansible_collections.rollout.cinder.plugins.plugin_utils._plan import course, running_wave

JOB = {"resource": "backup", "id": "b1", "status": "creating", "age": 9}


def answer(**outcomes):
    details = {"began": 0, "ended": 1, "problem": "it exited", "log": "", "jobs": [JOB]}
    return {"events": {kind: {**details, "outcome": outcome} for kind, outcome in outcomes.items()}}


def files(parts):
    return [part["file"] for part in parts]


@pytest.fixture
def world(make_world):
    """The last of its hosts has been the canary, so the next wave is c1 and c2."""
    world = make_world(4)
    world.pin(26)
    world.restart("c4", list(world.hosts["c4"]["services"]), 26)
    return world


@pytest.fixture
def first_wave(world):
    def first_wave(**variables):
        plan = world.plan(release=26, **variables)
        return running_wave.begin(plan["steps"]["rolling_restart"]["waves"][0], plan, "wave 1 of 2")

    return first_wave


@pytest.fixture
def restarted(world, start):
    def restarted(wave, results, way="forward"):
        roster = world.plan(release=26)["roster"]
        return running_wave.after_restart(course.begin(start), wave, results, way, roster)["wave"]

    return restarted


def test_only_an_api_that_was_proven_goes_back_in_the_load_balancer(first_wave, restarted):
    serving = dict.fromkeys(("scheduler", "volume", "backup"), "serving")
    wave = restarted(first_wave(), {"c1": answer(**serving, api="failed"), "c2": {"error": "Lost."}})
    assert running_wave.fit_apis(wave, {}) == []
    assert files(running_wave.closing(wave, {})) == ["put_back", "haproxy", "close"]
    assert [order["kind"] for order in running_wave.orders(wave, "c1", "back")] == [*serving, "api"]

    assert running_wave.fit_apis(restarted(wave, {"c1": answer(api="failed")}, "back"), {}) == []
    mended = restarted(wave, {"c1": answer(api="serving")}, "back")
    assert running_wave.fit_apis(mended, {}) == ["c1"]
    assert "c2: Lost." in running_wave.problem(mended) and "did not come up" in running_wave.problem(mended)


def test_a_wave_that_stops_before_its_restart_puts_back_the_apis_whose_files_it_left_alone(world, first_wave):
    assert running_wave.fit_apis(first_wave(), {"c1": {"failed": True}}) == ["c1", "c2"]
    world.layout["shares_code"] = True
    assert running_wave.fit_apis(first_wave(), {"c1": {"failed": True}, "c2": {"skipped": True}}) == ["c2"]


def test_code_that_is_replaced_in_place_changes_only_once_the_host_is_idle_and_drained(world, first_wave):
    assert files(running_wave.opening(first_wave())) == ["activate", "haproxy", "restart", "trial"]
    world.layout["shares_code"] = True
    in_place = ["wait_idle", "haproxy", "activate", "haproxy", "restart", "trial"]
    assert files(running_wave.opening(first_wave())) == in_place


def test_a_busy_host_is_left_out_of_everything(world, first_wave, start):
    world.layout["shares_code"] = True
    after = running_wave.after_waiting(course.begin(start), first_wave(), {"c1": answer(backup="busy"), "c2": {}})
    wave = after["wave"]
    assert "c1" not in str({key: wave[key] for key in wave if key not in ("title", "busy_hosts", "restarts")})
    assert (wave["drain_servers"], running_wave.problem(wave)) == ({"c2": "c2"}, "")
    assert "was left running for backup b1" in course.advance(after, world.plan(release=26), {}, 0)["refusal"]


def test_a_service_that_would_not_stop_keeps_a_jump_from_changing_the_schema(make_world, start):
    world = make_world(major=26)
    world.stage(28)
    plan = world.plan(release=28, allow_downtime=True)
    now = {**course.begin(start), "locked": True}
    while now["step"] != "schema_expand":
        now = course.advance(now, plan, {}, 0)
    assert files(now["parts"]) == ["expand", "wave", "wave", "wave", "wave"] and now["parts"][0]["early"]
    assert files(course.advance(now, plan, {}, 0)["parts"]) == ["expand", "survey"]
    results = {"c1": answer(backup="busy")}
    busy = running_wave.after_restart(now, now["parts"][2]["wave"], results, "forward", plan["roster"])
    assert course.advance(busy, plan, {}, 0)["parts"] == []


def test_a_service_that_the_signal_silenced_is_surveyed_before_the_gate_opens(world, start):
    lifted = next(number for number, phase in enumerate(course.PHASES, 2) if phase.step == "unpin")
    now, plan = {**course.begin(start), "locked": True, "step": "unpin", "position": lifted}, world.plan(release=26)
    assert files(course.advance(now, plan, {"c1": {"silent": ["volume"]}}, 0)["parts"]) == ["survey"]
    assert files(course.advance(now, plan, {"c1": {"silent": []}}, 0)["parts"]) == ["gate"]


def test_the_lock_of_a_dead_run_is_cleared_except_by_the_roles_that_only_look(make_world, start):
    plan = make_world().plan(addon_state="absent", known={"dead_run": "them"})
    assert course.advance(course.begin(start), plan, {}, 0)["then"] == "lock"
    assert course.advance(course.begin({**start, "steps": ["preflight"]}), plan, {}, 0)["then"] == "release"
