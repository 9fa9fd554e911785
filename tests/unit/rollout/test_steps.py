import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._names import CORDON_REASON, PIN_HOST


def due(plan):
    assert not plan["refusal"]
    return plan["due"]


def test_a_whole_upgrade(world):
    assert due(world.plan(release=26)) == [
        "stage",
        "pin",
        "schema_expand",
        "rolling_restart",
        "unpin",
        "online_migration",
        "verify",
    ]


def test_check_mode_runs_nothing(world, start):
    assert due(world.plan(known={"start": {**start, "dry_run": True}}, release=26)) == []


def test_hold_stops_before_unpin(world):
    assert due(world.plan(release=26, hold="true"))[-1] == "rolling_restart"


def test_a_cloud_at_its_goal_needs_nothing(world):
    assert due(world.plan(addon_state="absent")) == []
    world.stage(25)
    world.switch(25, "build")
    world.addon.update(schema="current", gate="open")
    assert due(world.plan(release=25)) == []


def test_pins_hold_the_old_versions(world):
    world.stage(26)
    rows = world.plan(release=26)["steps"]["pin"]["rows"]
    assert {row["binary"]: row["rpc"] for row in rows} == {
        "cinder-scheduler": "3.12",
        "cinder-volume": "3.19",
        "cinder-backup": "2.4",
    }


def test_the_same_versions_need_no_pin_and_no_second_restart(make_world):
    world = make_world(major=26)
    world.stage(27)
    steps = world.plan(release=27)["steps"]
    assert (steps["pin"]["rows"], steps["unpin"]["waves"], steps["unpin"]["signal"]) == ([], [], {})


@pytest.mark.parametrize(
    ("state", "build", "stale", "waves"), [("present", "build", 9, []), ("absent", None, 12, [["c1"], ["c2"], ["c3"]])]
)
def test_resuming_after_the_roll_refreshes_every_cap_but_an_addon_apis(world, state, build, stale, waves):
    world.pin(26, addon_state=state)
    world.roll(26, build)
    plan = world.plan(release=26, addon_state=state)
    assert due(plan) == ["unpin", "online_migration", "verify"]
    unpin = plan["steps"]["unpin"]
    assert sum(name.startswith("stale:") for name in unpin["progress"]) == stale
    assert [list(wave["hosts"]) for wave in unpin["waves"]] == waves


def test_only_caps_still_marked_stale_are_refreshed(world):
    world.pin(26)
    world.switch(26, "build")
    world.rows[:] = [row for row in world.rows if row["host"] != PIN_HOST]
    world.marks["journey"]["state"] = "committed"
    world.marks.update({"stale:volume:c2": "signal", "stale:backup:c3": "restart"})
    plan = world.plan(release=26, hold=True)
    unpin = plan["steps"]["unpin"]
    assert "unpin" in due(plan)
    assert list(unpin["signal"]) == ["c2"]
    assert [wave["title"] for wave in unpin["waves"]] == ["cinder-backup on c3"]


def test_a_leftover_cordon_is_work(world):
    world.row("backup", "c2").update(disabled=1, disabled_reason=CORDON_REASON)
    assert world.plan(addon_state="absent")["steps"]["rolling_restart"]["todo"] == [
        "wave 1 of 1 (canary): cinder-backup on c2"
    ]


def test_rollback_returns_to_the_recorded_start(world):
    world.pin(26)
    world.switch(26, "build")
    plan = world.plan("rollback", release=26)
    assert due(plan) == ["rolling_restart", "unpin", "schema_contract", "verify"]
    assert plan["code"]["c1"] == {"location": "/r/25", "addon": None}
    assert plan["steps"]["unpin"]["progress"] == {}
    assert plan["steps"]["verify"]["progress"]["journey"] is None


def test_rollback_undoes_a_switch_that_no_restart_followed(world):
    world.pin(26)
    world.hosts["c1"]["active"].update(location="/r/26", version="26.1.0", addon="build")
    [wave] = world.plan("rollback")["steps"]["rolling_restart"]["waves"]
    assert (wave["activate"], wave["hosts"]) == ({"c1": "beside"}, {})


def test_going_forward_again_restores_pins_that_a_rollback_lifted(world):
    world.pin(26)
    world.rows[:] = [row for row in world.rows if row["host"] != PIN_HOST]
    assert len(world.plan(release=26)["steps"]["pin"]["rows"]) == 3


def test_removal_folds_first_and_drops_last(world):
    world.switch(25, "build")
    world.addon.update(schema="current", gate="open", split_rows=2)
    plan = world.plan(addon_state="absent")
    assert due(plan) == ["pin", "rolling_restart", "unpin", "schema_contract", "verify"]
    assert plan["steps"]["pin"]["fold"]
    assert plan["steps"]["pin"]["dump"]


@pytest.mark.parametrize(("applied", "syncs"), [(["a"], False), (["older"], True), ([], True)])
def test_db_sync_runs_unless_the_database_is_at_the_targets_head(world, applied, syncs):
    world.stage(26)
    world.revisions = applied
    assert bool(world.plan(release=26)["steps"]["schema_expand"]["sync"]) == syncs


@pytest.mark.parametrize(
    ("applied", "kept", "first"),
    [(["a"], ["m", "n"], False), (["a"], ["n"], True), (["a"], None, True), ([], ["m"], True)],
)
def test_old_migrations_come_first_unless_the_target_has_them_and_the_same_schema(world, applied, kept, first):
    world.stage(26)
    world.revisions, world.hosts["c1"]["target"]["migrations"] = applied, kept
    steps = world.plan(release=26)["steps"]
    assert bool(steps["schema_expand"]["cinder"]) == first
    assert steps["online_migration"]["cinder"]
