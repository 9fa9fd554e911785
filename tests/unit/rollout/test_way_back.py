"""Where a rollout has a point of no return, what must hold before it, and the rollback after Done."""

import pytest

RAISED = "cinder-volume's RPC version rises from 3.19 to 3.20"


def finish(world, major, **variables):
    world.pin(major, **variables)
    world.roll(major)
    progress = world.plan(release=major, **variables)["steps"]["verify"]["progress"]
    world.marks = {name: value for name, value in {**world.marks, **progress}.items() if value is not None}
    world.rows[:] = [row for row in world.rows if "pin" not in row["host"]]
    world.addon["gate"] = "open"
    assert list(world.marks) == ["journey"]


@pytest.mark.parametrize("old", [25, 26, 27, 28])
@pytest.mark.parametrize("staged", [False, True])
def test_only_the_hop_that_raises_a_version_has_a_point_of_no_return(make_world, old, staged):
    world = make_world(major=old)
    if staged:
        world.stage(old + 1)
    plan = world.plan(release=old + 1)
    assert plan["steps"]["unpin"]["commits"] == bool(plan["steps"]["pin"]["rows"]) == (old == 25)
    assert plan["way_back"].startswith("There is no point of no return") == plan["stays_reversible"] == (old != 25)
    assert ("once the release is staged" in plan["way_back"]) != staged
    assert (RAISED in plan["way_back"]) == (staged and old == 25)


@pytest.mark.parametrize(
    ("migrations", "reason"), [(["m", "tiers"], "the migration tiers"), (None, "cannot be listed")]
)
def test_a_new_data_migration_is_one_even_when_the_old_code_is_gone(make_world, migrations, reason):
    world = make_world(major=28)
    world.stage(29)
    world.hosts["c1"]["target"]["migrations"] = migrations
    world.marks["journey"] = world.plan(release=29)["steps"]["pin"]["rollout"]
    world.roll(29)
    assert reason in world.plan(release=29)["way_back"]


def test_a_finished_upgrade_is_rolled_back_and_the_gate_is_shut_first(make_world):
    world = make_world(major=28)
    finish(world, 29)
    plan = world.plan("rollback")
    assert (plan["refusal"], plan["due"]) == ("", ["pin", "rolling_restart", "schema_contract", "verify"])
    assert plan["steps"]["pin"]["fold"] and plan["steps"]["pin"]["rollout"]["state"] == "open"
    assert plan["code"]["c3"] == {"location": "/r/28", "addon": None}


def test_a_raised_version_is_not_rolled_back(world):
    finish(world, 26)
    assert f"is past its point of no return: {RAISED}" in world.plan("rollback")["refusal"]


@pytest.mark.parametrize("state", ["committed", "finished"])
def test_what_the_first_release_took_past_unpin_stays_there(world, state):
    finish(world, 26)
    record = {key: world.marks["journey"][key] for key in ("by", "since", "dump", "key", "before")}
    world.marks["journey"] = {**record, "state": state}
    assert "past its point of no return" in world.plan("rollback")["refusal"]
    assert not world.plan(release=26)["stays_reversible"]


@pytest.mark.parametrize("old", [25, 28])
def test_mending_one_process_restarts_no_other_and_keeps_the_record(make_world, old):
    world = make_world(major=old)
    finish(world, old + 1)
    finished = world.marks["journey"]
    world.seen("scheduler", "c2")["addon"] = world.hosts["c2"]["active"]["addon"] = None
    world.marks["journey"] = world.plan()["steps"]["pin"]["rollout"]
    steps = world.plan()["steps"]
    assert [wave["title"] for wave in steps["rolling_restart"]["waves"]] == ["cinder-scheduler on c2"]
    assert steps["verify"]["progress"]["journey"] == finished


def test_a_cloud_that_has_moved_on_is_not_rolled_back(make_world):
    world = make_world(major=27)
    finish(world, 28)
    del world.marks["journey"]["before"]["hosts"]["c3"]
    assert "did not know c3" in world.plan("rollback")["refusal"]
    world.marks["journey"]["before"]["hosts"]["c3"] = world.marks["journey"]["before"]["hosts"]["c1"]
    world.switch(29, "build")
    assert "has since put c1, c2, c3 on other code" in world.plan("rollback")["refusal"]


def test_the_soak_lasts_until_each_kind_has_an_old_enough_canary(world):
    world.pin(26)
    world.roll(26, age=5)
    for kind, age in {"api": 70, "scheduler": 50, "volume": 45.5, "backup": 55}.items():
        world.seen(kind, "c1")["age"] = age
    assert [world.plan(release=26, soak=soak)["steps"]["unpin"]["soak"] for soak in (60, 45, 0)] == [15, 0, 0]


def test_a_process_that_is_not_the_proven_one_stops_this_run_and_is_proven_again_by_the_next(world, start):
    world.pin(26)
    world.roll(26)
    world.seen("backup", "c1")["processes"] = ["another"]
    assert "cinder-backup on c1 has started again since it was proven" in world.plan(release=26)["refusal"]
    plan = world.plan(release=26, known={"start": {**start, "run": {**start["run"], "id": "next"}}})
    assert (plan["refusal"], plan["todo"]["rolling_restart"]) == ("", ["wave 1 of 1: cinder-backup on c1"])


def test_a_service_that_was_restarted_but_never_tried_is_the_canary_again(world):
    world.pin(26)
    world.restart("c1", ["scheduler", "volume", "backup", "api"], 26)
    world.marks = {name: value for name, value in world.marks.items() if not name.startswith("proven:")}
    first, *_ = world.plan(release=26)["steps"]["rolling_restart"]["waves"]
    assert (list(first["hosts"]), first["is_canary"]) == (["c1"], True)
