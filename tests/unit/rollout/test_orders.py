"""What protects each service of a wave."""

import random
from math import ceil
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.plugin_utils._plan.orders import back_order, restart_orders, stop_orders


def goal_of(world):
    return SimpleNamespace(cloud=world.cloud(), replaced_in_place=set())


def order_of(world, kind, *hosts, covered=True):
    """That of the first host, in a wave of them all."""
    goal = goal_of(world)
    members = [service for service in goal.cloud.of_kind(kind) if service.host in hosts]
    return restart_orders(goal, members, set(members if covered else ()))[members[0]]


def share_a_name(world, kind, name, *hosts):
    for host in hosts:
        world.seen(kind, host)["row_hosts"] = [name]


def test_an_order_names_the_others_of_each_duty_and_apis_are_the_balancers(world):
    assert order_of(world, "volume", "c1")["stand_ins"] == [
        {"duty": "volume backend k@b", "hosts": ["c2@b", "c3@b"], "needed": 2}
    ]
    assert order_of(world, "api", "c1")["stand_ins"] == []


@pytest.mark.parametrize("seed", range(50))
def test_it_needs_all_that_work_outside_the_wave_up_to_half_of_the_duty(make_world, seed):
    dice = random.Random(seed)
    world = make_world(dice.randint(2, 9))
    first, *rest = world.hosts
    fates = {host: dice.choice(["in the wave", "works", "works", "down", "disabled"]) for host in rest}
    for host, fate in fates.items():
        world.seen("scheduler", host)["running"] = fate != "down"
        world.row("scheduler", host)["disabled"] = fate == "disabled"
    wave, working, down = ([host for host in rest if fates[host] == one] for one in ("in the wave", "works", "down"))
    found = order_of(world, "scheduler", first, *wave, covered=bool(working))["stand_ins"]
    needed = min(len(working), ceil((1 + len(wave) + len(working)) / 2))
    expected = [{"duty": "scheduling", "hosts": sorted(working + down), "needed": needed}]
    assert found == (expected if working or down else [])


def test_one_that_an_earlier_wave_is_to_bring_back_is_needed(make_world):
    world = make_world(2)
    world.seen("backup", "c2")["running"] = False
    assert [duty["needed"] for duty in order_of(world, "backup", "c1")["stand_ins"]] == [1]


def test_none_is_needed_by_a_service_that_is_down_nor_by_a_put_back_nor_by_a_stop(world):
    back = back_order(order_of(world, "backup", "c2"), has_answered=False)
    assert (back["never_served"], back["drain"], back["stand_ins"][0]["needed"]) == (True, False, 0)
    goal = goal_of(world)
    assert [order["stand_ins"] for order in stop_orders(goal, goal.cloud.of_kind("volume")[:1]).values()] == [[]]
    world.seen("backup", "c1")["running"] = False
    assert order_of(world, "backup", "c1")["stand_ins"][0]["needed"] == 0


def test_only_a_backup_service_with_a_stand_in_is_cordoned(world):
    assert [order_of(world, "backup", "c1", covered=covered)["cordon"] for covered in (True, False)] == [True, False]
    assert not order_of(world, "volume", "c1")["cordon"]


def test_twins_are_counted_by_their_workers_and_their_row_is_never_cordoned(world):
    share_a_name(world, "backup", "c1", "c2", "c3")
    world.seen("backup", "c2")["processes"] = ["parent", "first", "second"]
    world.seen("backup", "c3")["running"] = False
    order = order_of(world, "backup", "c1")
    assert (order["twins"], order["listeners"], order["cordon"]) == ({"c1": 1}, 2, False)
    assert order["stand_ins"][0]["hosts"] == ["c1", "c1"]


def test_every_scheduler_answers_with_a_schedulers_twins(world):
    share_a_name(world, "scheduler", "c1", "c2")
    assert [order_of(world, "scheduler", host)["twins"] for host in ("c1", "c3")] == [{"c1": 2}, {}]


def test_a_volume_service_that_is_down_still_waits_for_the_jobs_of_its_twins(world):
    world.seen("volume", "c1")["running"] = False
    assert not order_of(world, "volume", "c1")["drain"]
    share_a_name(world, "volume", "c1@b", "c2")
    assert order_of(world, "volume", "c1")["drain"]
