"""Which services are out together."""

import random
from collections import Counter

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._names import CORDON_REASON
from ansible_collections.rollout.cinder.plugins.plugin_utils._plan.grouping import Grouper


def waves(world, known=None, **variables):
    return world.plan(release=26, known=known, **variables)["steps"]["rolling_restart"]["waves"]


def kinds_by_host(wave):
    return {host: sorted(order["kind"] for order in own) for host, own in wave["hosts"].items()}


@pytest.mark.parametrize(
    ("hosts", "wave_size", "expected"),
    [
        (1, "50%", [1]),
        (2, "50%", [1, 1]),
        (3, "100%", [1, 1, 1]),
        (6, "50%", [1, 3, 2]),
        (6, 2, [1, 2, 2, 1]),
        (10, " 30 %", [1, 3, 3, 3]),
        (7, 7, [1, 3, 3]),
        (100, "50%", [1, 50, 49]),
    ],
)
def test_one_host_goes_first_and_never_more_than_half(make_world, hosts, wave_size, expected):
    found = waves(make_world(hosts), wave_size=wave_size)
    assert [len(wave["hosts"]) for wave in found] == expected
    assert [wave["is_canary"] for wave in found] == [True] + [False] * (len(found) - 1)
    assert hosts == 1 or not any(wave["pauses"] for wave in found)


def test_the_canary_is_one_service_of_each_kind_on_the_fewest_hosts(make_world):
    world = make_world(6)
    placement = ["api", "api scheduler", "volume", "volume backup", "backup", "scheduler"]
    for survey, kinds in zip(world.hosts.values(), placement):
        survey["services"] = {kind: survey["services"][kind] for kind in kinds.split()}
    assert kinds_by_host(waves(world)[0]) == {"c2": ["api", "scheduler"], "c4": ["backup", "volume"]}


def test_the_canary_is_not_busy_or_disabled(world):
    world.row("volume", "c2@b").update(disabled=1, disabled_reason="operator")
    world.jobs.append(
        {"id": "b", "resource": "backup", "status": "creating", "age": 1, "kind": "backup", "hosts": ["c1"]}
    )
    assert list(waves(world)[0]["hosts"]) == ["c3"]


def test_nothing_else_moves_until_a_canary_that_was_busy_has_been_tried(make_world):
    world = make_world(8)
    world.pin(26)
    world.restart("c1", ["scheduler", "volume", "api"], 26)
    canary, second, *_ = waves(world, {"outcomes": {"cinder-backup on c1": "deferred"}})
    assert (canary["title"], canary["is_canary"]) == ("cinder-backup on c1", True)
    assert not canary["hosts"]["c1"][0]["deferrable"]
    assert list(second["hosts"]) == ["c2", "c3", "c4", "c5"]


def test_a_later_service_that_was_busy_goes_last(make_world):
    world = make_world(4)
    world.pin(26)
    world.restart("c1", ["scheduler", "volume", "backup", "api"], 26)
    world.restart("c2", ["scheduler", "volume", "api"], 26)
    last = waves(world, {"outcomes": {"cinder-backup on c2": "deferred"}})[-1]
    assert (last["title"], last["hosts"]["c2"][0]["deferrable"]) == ("cinder-backup on c2", False)


def test_a_jump_starts_everything_of_a_kind_at_once(make_world):
    world = make_world(4, major=26)
    for survey in world.hosts.values():
        for seen in survey["services"].values():
            seen["running"] = False
    found = world.plan(release=28, allow_downtime=True)["steps"]["rolling_restart"]["waves"]
    assert [len(wave["hosts"]) for wave in found] == [4, 4, 4]


@pytest.mark.parametrize("seed", range(300))
def test_every_wave_of_any_fleet_keeps_the_rules(make_world, seed):
    dice = random.Random(seed)
    world = make_world(dice.randint(1, 9))
    for host in world.hosts:
        world.row("backup", host).update(zone=dice.choice("abc"))
        world.row("volume", f"{host}@b").update(cluster=dice.choice(["k@b", "l@b", None]))
        if (luck := dice.random()) < 0.3:
            world.row("backup", host).update(disabled=1, disabled_reason=CORDON_REASON if luck < 0.15 else "operator")
        if dice.random() < 0.2:
            world.seen("scheduler", host)["row_hosts"] = ["c1"]
        world.seen("volume", host)["running"] = dice.random() > 0.2
    everyone, most = world.cloud().services, dice.randint(1, 9)
    todo = [service for service in everyone if not service.working or dice.random() < 0.8]
    working = {service for service in everyone if service.working}
    found = list(Grouper(everyone, [], most, set()).waves(todo))
    assert sorted(one.name for wave in found for one in wave.members) == sorted(one.name for one in todo)
    tried = set()
    for members, covered, _is_canary in found:
        assert len({service.host for service in members}) <= most
        names = [(one.kind, name) for one in members for name in one.seen["row_hosts"]]
        assert len(names) == len(set(names))
        groups = Counter(group for one in members if not one.kept_out for group in (one.kind, *one.duties))
        assert all(count == 1 for group, count in groups.items() if group not in tried)
        for service in members:
            duty = {other for other in everyone if other.duties == service.duties}
            left = duty & working - set(members)
            assert (service in covered) == bool(left)
            if service in working and any(not peer.kept_out for peer in duty - {service}):
                assert left and 2 * len(left) >= len(duty & working)
        tried.update(groups)
        working |= {service for service in members if not service.kept_out}
