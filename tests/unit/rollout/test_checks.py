import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._names import PIN_HOST

OBSTACLE = {"on": "switch", "level": "fail", "message": "In the way.", "remedy": "Move it."}
OWN_MANAGER = {"file": "f", "option": "volume_manager", "values": ["site.Manager"]}
HOLDER = {"id": "them", "action": "upgrade", "who": "night@shift", "pid": 7, "since": "then", "remaining": 30}


def job(age, status="creating"):
    return {"resource": "backup", "kind": "backup", "id": "b1", "hosts": ["c2"], "status": status, "age": age}


def findings(plan):
    return [
        (check["level"], f"{check['message']} {check['remedy']}")
        for check in plan["checks"]
        if check["level"] != "pass"
    ]


def test_a_healthy_cloud_passes(world):
    assert findings(world.plan(release=26)) == []


@pytest.mark.parametrize(
    ("spoil", "level", "words"),
    [
        (lambda w: w.seen("volume", "c2").update(running=False), "fail", "cinder-volume on c2 is down"),
        (lambda w: w.row("backup", "c2").update(silent_for=61), "fail", "on c2 is running, but has sent no heartbeat"),
        (lambda w: w.seen("backup", "c2").update(exists=False), "fail", "rollout_units"),
        (lambda w: w.add_row("volume", "old@b", disabled=1), "fail", "service remove cinder-volume old@b"),
        (lambda w: w.row("scheduler", "c2").update(objects=None), "fail", "has no version"),
        (lambda w: w.seen("scheduler", "c2")["row_hosts"].append("renamed"), "fail", "not in the services table"),
        (lambda w: w.hosts["c2"]["free"].update(release=2**20), "fail", "1 MiB free for the release"),
        (lambda w: w.hosts["c1"]["free"].update(dump=0), "fail", "Make room for 1024 MiB"),
        (lambda w: w.hosts["c3"].update(obstacles=[OBSTACLE]), "fail", "On c3: In the way."),
        (lambda w: w.seen("api", "c1").update(reads_drop_in=False), "fail", "rollout_drop_in_dir"),
        (lambda w: w.seen("api", "c1").update(site_options=[OWN_MANAGER]), "fail", "f on c1 sets volume_manager"),
        (lambda w: w.balancer.update(admin=False), "fail", "level admin"),
        (lambda w: w.balancer["servers"].pop(), "fail", "no server for c3"),
        (lambda w: w.balancer.clear(), "warn", "no haproxy group"),
        (lambda w: w.marks.update(lock=HOLDER), "fail", "night@shift"),
        (lambda w: w.jobs.append(job(9000)), "fail", "rollout_give_up=b1"),
        (lambda w: w.jobs.append(job(9000)), "fail", "rollout_repair_abandon=b1"),
        (lambda w: w.jobs.append(job(9000, "deleting")), "warn", "may outlast the drain"),
        (lambda w: w.jobs.append(job(4000)), "warn", "may outlast the drain"),
        (lambda w: w.add_row("volume", PIN_HOST), "warn", "pin is left over"),
        (lambda w: w.row("volume", "c3@b").update(cluster=None), "warn", "Nothing stands in for volume backend c3@b"),
    ],
)
def test_each_fault_is_one_finding(world, spoil, level, words):
    spoil(world)
    [(found_level, text)] = findings(world.plan(release=26))
    assert found_level == level
    assert words in text


@pytest.mark.parametrize(
    ("running", "variables", "level", "words"),
    [
        (25, {"release": 27}, "fail", "Upgrade to 26 first"),
        (25, {"release": 27, "allow_downtime": True}, "fail", "Upgrade to 26 first"),
        (26, {"release": 28}, "fail", "rollout_allow_downtime"),
        (26, {"release": 28, "allow_downtime": True}, "warn", "must stop"),
        (26, {"release": 25}, "fail", "25 is older"),
        (26, {"release": "26.0.0"}, "fail", "26.0.0 is older"),
        (24, {"release": 25}, "fail", "Only 25 to 29"),
    ],
)
def test_hops(make_world, running, variables, level, words):
    [(found_level, text)] = findings(make_world(major=running).plan(**variables))
    assert found_level == level
    assert words in text


def test_a_mixed_fleet_needs_a_named_release(world):
    world.seen("api", "c3").update(version="26.1.0", location="/r/26")
    assert "Set rollout_release to 26" in world.plan()["refusal"]


def test_a_busy_service_is_not_called_down_and_is_drained(world):
    world.row("backup", "c2").update(silent_for=400)
    world.jobs.append(job(420))
    plan = world.plan(release=26)
    [(level, text)] = findings(plan)
    assert (level, "busy with backup b1" in text, "Leave it running" in text) == ("warn", True, True)
    orders = [order for wave in plan["steps"]["rolling_restart"]["waves"] for order in wave["hosts"].get("c2", ())]
    assert [order["drain"] for order in orders if order["kind"] == "backup"] == [True]


def test_a_job_given_up_is_no_obstacle(world):
    world.jobs.append(job(9000))
    assert findings(world.plan(release=26, give_up="B1")) == []


def test_the_lock_of_a_dead_run_is_no_obstacle(world):
    world.marks["lock"] = HOLDER
    assert findings(world.plan(known={"dead_run": "them"})) == []


def test_a_target_that_does_not_fit(world):
    assert (
        "has its own backup_status"
        in world.plan(known={"fit": {"misfits": ["It has its own backup_status."]}})["refusal"]
    )


def test_an_api_of_another_cloud(world):
    assert "different clouds" in world.plan(known={"api": {"hosts": ["elsewhere"]}})["refusal"]


STANDARD, OURS = "cinder.api.contrib.standard_extensions", "cinder_backup_status.services.VolumeManager"


@pytest.mark.parametrize(
    ("option", "values", "state", "refusal"),
    [
        ("volume_manager", [OURS], "present", ""),
        ("volume_manager", ["cinder.volume.manager.VolumeManager"], "present", "which the add-on needs"),
        ("volume_manager", ["site.Manager"], "absent", ""),
        ("volume_manager", [OURS], "absent", "to the add-on, which is to go"),
        ("osapi_volume_extension", [STANDARD, "site.Extension"], "present", ""),
        ("osapi_volume_extension", ["cinder.api.contrib.select_extensions"], "present", "which the add-on needs"),
    ],
)
def test_a_sites_own_value_is_never_overridden(world, option, values, state, refusal):
    world.seen("volume", "c2")["site_options"] = [{"file": "cinder.conf", "option": option, "values": values}]
    found = world.plan(release=26, addon_state=state)["refusal"]
    assert refusal in found if refusal else not found


def test_what_is_wrong_with_the_target_counts_only_on_the_way_there(world):
    world.hosts["c2"]["obstacles"] = [{**OBSTACLE, "on": "target"}]
    assert "On c2: In the way." in world.plan(release=26)["refusal"]
    assert not world.plan(release=25)["refusal"] and not world.plan("rollback", release=26)["refusal"]
