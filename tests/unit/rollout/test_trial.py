"""Who is tried after a wave, and what a failure undoes."""

import random

import pytest
from ansible_collections.rollout.cinder.plugins.plugin_utils._plan import course, running_wave, trial
from ansible_collections.rollout.cinder.plugins.plugin_utils._plan.goal import Goal

from .conftest import KINDS, KNOWN, START

PASSED = {"verdict": {"began": 0}}


def goal_of(world, **variables):
    return Goal(world.cloud(release=26, **variables), {**KNOWN, "start": START})


def serving(**kinds_by_host):
    return {
        host: {kind: {"outcome": "serving", "processes": [f"{kind}@1"]} for kind in kinds}
        for host, kinds in kinds_by_host.items()
    }


def trial_after(world, events, rolling_back=False, **variables):
    roster = {**trial.roster(goal_of(world, **variables)), "rolling_back": rolling_back}
    return trial.of_wave(roster, events, {host: list(own) for host, own in events.items()}, [])


def doers(errand):
    return tuple(errand[kind] and errand[kind]["row"] for kind in ("scheduler", "volume", "backup"))


def failing(errand, *suspects):
    return {"verdict": {"began": 5, "failure": {"errand": errand, "problem": "It broke.", "suspects": suspects}}}


class Rolling:
    """The plan's next wave, in which every service comes up unless the test says otherwise."""

    def __init__(self, world, **outcomes):
        self.plan = world.plan(release=26)
        wave = running_wave.begin(self.plan["steps"]["rolling_restart"]["waves"][0], self.plan, "wave")
        events = serving(**{host: [order["kind"] for order in own] for host, own in wave["hosts"].items()})
        for place, outcome in outcomes.items():
            kind, host = place.split("_")
            events[host][kind] = {"outcome": outcome, "problem": "it exited", "log": "", "jobs": []}
        results = {host: {"events": own} for host, own in events.items()}
        self.course = running_wave.after_restart(course.begin(START), wave, results, "forward", self.plan["roster"])

    @property
    def wave(self):
        return self.course["wave"]

    def tried(self, **results):
        self.course = running_wave.after_trial(self.course, self.wave, results, self.plan["roster"])
        return self.wave

    @property
    def put_back(self):
        parts = [part for part in running_wave.closing(self.wave, {}) if part["file"] == "put_back"]
        hosts = [host for part in parts for host in part["hosts"]]
        return {host: {order["kind"] for order in running_wave.orders(self.wave, host, "back")} for host in hosts}


def test_the_canary_does_one_errand_itself_through_its_own_api(world):
    found = trial_after(world, serving(c2=KINDS))
    [errand] = found["errands"]
    assert (found["apis"], found["runner"], doers(errand)) == (["c2"], "c2", ("c2", "c2@b", "c2"))
    assert (errand["backend"], errand["takes_snapshot"], errand["backup"]["peers"]) == ("k@b", True, ["c1", "c3"])


def test_a_duty_is_tried_once_and_every_api_each_time(world):
    world.pin(26)
    world.restart("c1", KINDS, 26)
    found = trial_after(world, serving(c2=KINDS, c3=KINDS))
    assert (found["apis"], found["errands"], found["credited"]) == (["c2", "c3"], [], [])


def test_a_later_backup_service_is_tried_through_services_that_run_the_new_code(world):
    world.pin(26)
    world.restart("c3", ("api", "scheduler", "volume"), 26)
    found = trial_after(world, serving(c2=["backup"]))
    [errand] = found["errands"]
    assert (found["apis"], found["runner"], doers(errand)) == ([], "c3", ("c3", "c3@b", "c2"))
    assert not errand["takes_snapshot"]


def test_a_busy_member_gets_no_errand(world):
    events = serving(c1=KINDS)
    events["c1"]["backup"] = {"outcome": "deferred"}
    found = trial_after(world, events)
    assert [doers(errand) for errand in found["errands"]] == [("c1", "c1@b", None)]
    assert "proven:backup:c1" not in found["credited"]


def test_a_disabled_member_does_not_stand_for_its_duty_unless_all_are(world):
    world.row("backup", "c1")["disabled"] = 1
    assert "proven:backup:c1" not in trial_after(world, serving(c1=KINDS))["credited"]
    found = trial_after(world, serving(c1=KINDS), trial_skip="nova")
    assert "proven:backup:c1" in found["credited"] and not found["errands"][0]["backup"]


def test_a_backend_without_snapshots_does_the_rest(world):
    [errand] = trial_after(world, serving(c1=KINDS), trial_skip="snapshots:b")["errands"]
    assert (errand["takes_snapshot"], doers(errand)) == (False, ("c1", "c1@b", "c1"))


def test_a_backup_of_its_own_hosts_volumes_gets_a_volume_there(make_world):
    world = make_world(clustered=False)
    for host in world.hosts:
        world.seen("backup", host)["same_host_backups"] = True
    [errand] = trial_after(world, serving(c3=["backup"]))["errands"]
    assert (doers(errand)[1:], errand["backup"]["peers"]) == (("c3@b", "c3"), [])


def test_a_zone_takes_a_volume_of_its_own_or_else_anothers(make_world):
    world = make_world(clustered=False)
    world.row("volume", "c2@b")["zone"] = world.row("backup", "c2")["zone"] = "west"
    world.row("backup", "c3")["zone"] = "far"
    errands = trial_after(world, serving(c2=["backup"], c3=["backup"]))["errands"]
    assert {one["backup"]["zone"]: one["backend"] for one in errands} == {"west": "c2@b", "far": "c1@b"}


def test_processes_that_share_a_name_each_get_a_copy(world):
    for host in world.hosts:
        world.seen("backup", host)["row_hosts"] = ["c1"]
    [errand] = trial_after(world, serving(c2=KINDS))["errands"]
    assert (errand["copies"], errand["backup"]["hosts"]) == (3, ["c1", "c2", "c3"])


def test_a_rollback_depends_on_nothing_that_it_has_not_reached(world):
    found = trial_after(world, serving(c1=["volume", "api"]), rolling_back=True)
    assert (found["errands"], found["calls_scheduler"], found["credited"]) == ([], False, ["proven:volume:c1"])


def test_in_a_jump_the_first_api_tries_what_came_up_before_it(world):
    world.pin(26)
    for host in world.hosts:
        for kind in KINDS:
            world.seen(kind, host)["running"] = False
    roster, proofs = trial.roster(goal_of(world)), {}
    for kinds in (["volume", "backup"], ["scheduler"], ["api"]):
        assert not any(proof["tried"] for proof in proofs.values())
        now, events = trial.with_proofs(roster, proofs), serving(c1=kinds, c2=kinds)
        found = trial.of_wave(now, events, dict.fromkeys(events, kinds), [])
        proofs.update(trial.proofs(now, events, found["credited"]))
    assert [doers(errand) for errand in found["errands"]] == [("c1", "c1@b", "c1")]
    tried = {mark for mark, proof in proofs.items() if proof["tried"]}
    assert tried == {"proven:api:c2", *(f"proven:{kind}:c1" for kind in KINDS)}


@pytest.mark.parametrize("seed", range(30))
def test_every_duty_is_tried_exactly_once_by_a_member_on_the_new_code(make_world, seed):
    chance = random.Random(seed)
    world = make_world(size=chance.randint(1, 6))
    for row in world.rows:
        row["zone"] = chance.choice(("east", "west"))
        row["cluster"] = row["cluster"] and chance.choice((None, f"{row['zone']}@b"))
    world.pin(26)
    done = []
    while world.plan(release=26)["steps"]["rolling_restart"]["waves"]:
        rolling = Rolling(world)
        wave = rolling.tried(**dict.fromkeys(world.hosts, PASSED))
        for host, own in wave["hosts"].items():
            world.restart(host, [order["kind"] for order in own], 26)
            for order in own:
                world.seen(order["kind"], host)["processes"] = [f"{order['kind']}@1"]
        world.marks.update(wave["proofs"])
        for errand in wave["trial"]["errands"]:
            for kind, duty in (
                ("volume", errand["takes_snapshot"] and errand["backend"]),
                ("backup", errand["backup"]),
            ):
                if duty:
                    assert world.seen(kind, errand[kind]["hosts"][0])["version"] > "26"
                    done.append(duty if kind == "volume" else duty["zone"])
    backends = {row["cluster"] or row["host"] for row in world.rows if "@" in row["host"]}
    zones = {world.row("backup", host)["zone"] for host in world.hosts}
    assert sorted(done) == sorted(backends | zones)


def test_an_api_gets_no_user_until_it_has_passed(world):
    world.pin(26)
    rolling = Rolling(world)
    assert running_wave.fit_apis(rolling.wave, {}) == []
    assert running_wave.fit_apis(rolling.tried(c1=failing(None, "api")), {}) == []
    assert running_wave.fit_apis(rolling.tried(c1=PASSED), {}) == ["c1"]
    assert (rolling.put_back, running_wave.problem(rolling.wave), len(rolling.wave["proofs"])) == ({}, "", 4)


def test_a_failed_errand_puts_back_all_that_the_wave_restarted(world):
    world.pin(26)
    rolling = Rolling(world, backup_c1="deferred")
    wave = rolling.tried(c1=failing(rolling.wave["trial"]["errands"][0], "volume"))
    assert (rolling.put_back, wave["proofs"]) == ({"c1": {"api", "scheduler", "volume"}}, {})
    assert running_wave.problem(wave) == "The trial of cinder-volume on c1 failed. It broke."


def test_a_canary_that_does_not_start_gets_no_errand_and_is_put_back_whole(make_world):
    world = make_world(size=4)
    for host, kind in zip(world.hosts, ("backup", "api", "backup", "api")):
        del world.hosts[host]["services"][kind]
    world.pin(26)
    rolling = Rolling(world, backup_c2="failed")
    assert not rolling.tried(c1=PASSED)["trial"]["errands"]
    assert rolling.put_back == {"c1": {"api", "scheduler", "volume"}, "c2": {"backup"}}


def test_in_a_later_wave_only_the_failed_host_is_put_back(make_world):
    world = make_world(size=5)
    world.pin(26)
    world.restart("c1", KINDS, 26)
    rolling = Rolling(world)
    wave = rolling.tried(c2=PASSED, c3=failing(None, "api"))
    assert (rolling.put_back, running_wave.fit_apis(wave, {})) == ({"c3": set(KINDS)}, ["c2"])
    assert set(wave["proofs"]) == {f"proven:{kind}:c2" for kind in KINDS}


@pytest.mark.parametrize(
    ("access", "variables", "words"),
    [
        ({}, {"trial_skip": "b,k@b,snapshots:k@b,nova,mars"}, "names mars, which is no backend"),
        ({"error": "No such project."}, {}, "No such project."),
        ({"room": {}, "missing_types": ["gold"]}, {}, "no volume type gold"),
        ({"room": {"gigabytes": 1}, "missing_types": []}, {}, "needs 2 of its project's quota of gigabytes"),
        ({"room": {"backups": 0}, "missing_types": []}, {}, "quota of backups, and 0 is left"),
        ({"room": {"backups": 0}, "missing_types": []}, {"trial_skip": "nova"}, ""),
    ],
)
def test_a_trial_that_cannot_work_is_refused_beforehand(world, access, variables, words):
    refusal = world.plan(known={"api": {"hosts": ["c1"], "trial": access}}, release=26, **variables)["refusal"]
    assert words in refusal and bool(words) == bool(refusal)


@pytest.mark.parametrize(
    ("given", "types"), [("Fast SSD", ["Fast SSD"]), ("a, b", ["a", "b"]), (["a,b"], ["a,b"]), ("", []), (7, ["7"])]
)
def test_the_type_is_one_name_or_several(world, given, types):
    assert world.cloud(canary_volume_type=given).settings["c1"]["canary_volume_type"] == types
