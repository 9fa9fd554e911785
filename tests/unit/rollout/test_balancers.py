import pytest
from ansible_collections.rollout.cinder.plugins.plugin_utils._checks import balancers

HOOKS = {"balancer_drain_tasks": "/out.yml", "balancer_restore_tasks": "/in.yml"}


def findings(cloud):
    return [f"{level}: {message} {remedy}" for level, message, remedy in balancers.findings(cloud)]


def add_backend(world, *names, down=()):
    world.balancer["servers"] += [
        {"backend": "outer", "name": name, "own_name": name, "up": name not in down, "drained_by_us": False}
        for name in names
    ]
    return world.cloud(haproxy_backends="cinder_api,outer")


@pytest.mark.parametrize("names", [(), ("c1",), ("c1", "c2", "c3"), ("c1", "c2", "c3", "retired")])
def test_a_second_backend_may_be_absent_or_hold_fewer_or_more(world, names):
    assert findings(add_backend(world, *names)) == []


def test_a_backend_whose_servers_cannot_be_told_apart_is_refused(world):
    (finding,) = findings(add_backend(world, "c1", "c2", "c3-outer"))
    assert finding.startswith("fail: outer on lb has c3-outer but not c3")


def test_apis_that_are_each_down_somewhere_are_not_restarted_together(world):
    (finding,) = findings(add_backend(world, "c1", "c2", "c3", down=("c1", "c2", "c3")))
    assert finding.startswith("fail: No API is up in every backend")
    assert "outer/c1 on lb" in finding


def test_a_socket_without_the_admin_level_is_refused_with_both_ways_on(world):
    world.balancer["admin"] = False
    (finding,) = findings(world.cloud())
    assert finding.startswith("fail")
    assert "haproxy_socket_level_admin: true" in finding
    assert "rollout_haproxy_group=none" in finding


def test_a_wrong_backend_name_is_met_with_the_likely_one(world):
    world.balancer.update(servers=[], unlisted=["cinder_api_back"])
    (finding,) = findings(world.cloud())
    assert "no server for c1, c2, c3 in cinder_api. It has the backends cinder_api_back." in finding


def test_a_backend_that_may_be_cinders_is_pointed_out(world):
    world.balancer["unlisted"] = ["cinder_admin"]
    assert findings(world.cloud())[0].startswith("warn: HAProxy on lb also has cinder_admin")


def test_one_server_name_for_all_is_refused(world):
    cloud = world.cloud()
    for settings in cloud.settings.values():
        settings["haproxy_server"] = "c1"
    assert findings(cloud)[0].startswith("fail: Several API hosts have the server name c1")


def test_without_haproxy_only_the_hooks_end_the_warning(world):
    world.balancer.clear()
    assert findings(world.cloud())[0].startswith("warn: There is no haproxy group")
    assert findings(world.cloud(haproxy_group="None"))[0].startswith("warn: rollout_haproxy_group is none")
    assert findings(world.cloud(**HOOKS)) == []


@pytest.mark.parametrize(("size", "enough"), [(2, 1), (3, 2), (6, 3)])
def test_a_wave_names_its_apis_stand_ins(make_world, size, enough):
    world = make_world(size=size)
    waves = [wave for wave in world.plan(release=26)["steps"]["rolling_restart"]["waves"] if wave["drain_servers"]]
    assert len(waves) > 1
    for wave in waves:
        assert set(wave["stand_ins"]) == set(world.hosts) - set(wave["servers"])
        assert wave["enough_stand_ins"] == enough <= len(wave["stand_ins"])
