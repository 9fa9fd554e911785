import random

import pytest


def waves(world, **variables):
    return world.plan(**variables)["steps"]["rolling_restart"]["waves"]


def orders(world, kind, **variables):
    return [
        order
        for wave in waves(world, **variables)
        for own in wave["hosts"].values()
        for order in own
        if order["kind"] == kind
    ]


def test_backups_tied_to_their_host_are_never_cordoned(world):
    for host in world.hosts:
        world.seen("backup", host)["same_host_backups"] = True
    assert not any(order["cordon"] for order in orders(world, "backup"))


def test_services_that_share_a_name_are_never_cordoned(world):
    world.rows[:] = [row for row in world.rows if row["binary"] != "cinder-backup" or row["host"] == "c1"]
    for host in world.hosts:
        world.seen("backup", host)["row_hosts"] = ["c1"]
    assert not any(order["cordon"] for order in orders(world, "backup"))


def test_the_only_api_is_not_drained(make_world):
    *_, last = waves(make_world(1))
    assert (last["drain_servers"], last["pauses"]) == (
        {},
        ["backups in zone nova", "scheduling", "the API", "volume backend k@b"],
    )


def test_only_a_worker_that_shares_its_wave_with_other_kinds_is_deferred(world):
    assert {order["kind"] for wave in waves(world) for order in wave["hosts"].get("c1", []) if order["deferrable"]} == {
        "volume",
        "backup",
    }
    world.stage(25)
    world.switch(25, "build")
    world.seen("backup", "c2")["addon"] = None
    assert [order["deferrable"] for order in orders(world, "backup")] == [False]


@pytest.mark.parametrize("seed", range(100))
def test_a_host_whose_services_share_their_code_is_never_divided(make_world, seed):
    dice = random.Random(seed)
    world = make_world(dice.randint(2, 9))
    world.layout["shares_code"] = True
    for host, survey in world.hosts.items():
        world.row("backup", host).update(zone=dice.choice("ab"))
        for kind in dice.sample(sorted(survey["services"]), dice.randint(0, 3)):
            del survey["services"][kind]
    found = waves(world, release=26)
    assert sorted(host for wave in found for host in wave["hosts"]) == sorted(world.hosts)
    assert all(wave["activate"] == dict.fromkeys(wave["hosts"], "in place") for wave in found)
    assert not any(order["deferrable"] for wave in found for own in wave["hosts"].values() for order in own)
    duties = [duty for service in world.cloud().services for duty in service.duties]
    assert all(duties.count(duty) == 1 for wave in found for duty in wave["pauses"])


def test_an_api_that_the_hook_left_out_is_put_back(world):
    hooks = {"balancer_drain_tasks": "/out.yml", "balancer_restore_tasks": "/in.yml"}
    world.stage(25)
    world.switch(25, "build")
    world.marks["drained:c2"] = True
    assert [wave["hooks"] for wave in waves(world, **hooks)] == [{"c2": "drained:c2"}]
    assert "An earlier run drained c2" in world.plan()["refusal"]
