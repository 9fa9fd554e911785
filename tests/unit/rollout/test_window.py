"""rollout_wave_size, rollout_deadline and rollout_max_waves."""

import time
from datetime import datetime

import pytest
import yaml
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.plugin_utils._input import settings, window
from ansible_collections.rollout.cinder.plugins.plugin_utils._plan import course

BEGAN = datetime(2027, 1, 5, 23, 0).timestamp()


@pytest.mark.parametrize(
    ("line", "minutes"),
    [
        ("04:30", 330),
        ("'4:30'", 330),
        ("'23:30'", 30),
        ("'22:50'", -10),
        ("00:00:00", 60),
        ("1800", 30),
        ("600s", 10),
        ("'600'", 10),
        ("90 M", 90),
        ("2h", 120),
    ],
)
def test_a_deadline_as_it_is_typed(options, line, minutes):
    typed = settings.normalise(yaml.safe_load(f"rollout_deadline: {line}"), options)["deadline"]
    assert window.deadline(typed, BEGAN) - BEGAN == 60 * minutes


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("deadline: 23:30", "also how YAML reads 23:30"),
        ("deadline: 23:30:00", "up to 12 hours"),
        ("deadline: 4.30", "24-hour clock"),
        ("deadline: 4am", "24-hour clock"),
        ("deadline: '24:30'", "24-hour clock"),
        ("deadline: -5", "24-hour clock"),
        ("wave_size: 0", "1 or more"),
        ("wave_size: 150%", "from 1% to 100%"),
        ("wave_size: 0.5", "a percentage"),
        ("max_waves: 0", "1 or more"),
        ("soak: -1", "from 0"),
    ],
)
def test_what_is_unclear_is_refused(options, line, cause):
    with pytest.raises(RolloutError, match=cause):
        settings.normalise(yaml.safe_load(f"rollout_{line}"), options)


def roll(world, start, seconds, **variables):
    """Each batch of waves, as the hosts in them, if a wave takes so many seconds. Then how the course goes on."""
    world.pin(26)
    start, now, batches = {**start, "began": BEGAN}, BEGAN, []
    state = {**course.begin(start), "locked": True}
    while True:
        state = course.advance(state, world.plan(release=26, known={"start": start}, **variables), {}, now)
        waves = [part["wave"] for part in state["parts"] if "wave" in part]
        if not waves:
            return batches, state
        batches.append([host for wave in waves for host in wave["hosts"]])
        for wave in waves:
            assert not wave["wait_until"] or now <= wave["wait_until"]
            now += seconds
            for host, orders in wave["hosts"].items():
                world.restart(host, [order["kind"] for order in orders], 26, age=0)


def test_the_run_pauses_after_so_many_waves(make_world, start):
    batches, state = roll(make_world(12), start, 10, wave_size=1, max_waves=3)
    assert batches == [["c1"], ["c2", "c3"]]
    assert (state["then"], state["pause"]["step"]) == ("release", "rolling_restart")


@pytest.mark.parametrize(("deadline", "waves"), [(30, 0), (60, 1), (199, 1), (200, 2), (299, 2)])
def test_no_wave_begins_that_would_end_after_the_deadline(world, start, deadline, waves):
    batches, state = roll(world, start, 100, deadline=f"{deadline}s")
    assert (len(batches), state["then"]) == (waves, "release")
    assert time.strftime("%H:%M:%S", time.localtime(BEGAN + deadline)) in state["pause"]["reason"]


def test_the_point_of_no_return_is_not_passed_after_the_deadline(world, start):
    batches, state = roll(world, start, 20, deadline="100s")
    assert (len(batches), state["pause"]["step"]) == (3, "unpin")


def test_nothing_is_pinned_for_a_window_that_is_over(world, start):
    world.stage(26)
    world.marks["done:stage"] = world.plan(release=26)["steps"]["pin"]["rollout"]["key"]
    state = course.advance({**course.begin(start), "locked": True}, world.plan(release=26, deadline="30s"), {}, 0)
    assert (state["pause"]["step"], state["entered"]) == ("pin", {})


def test_a_jump_that_has_begun_is_not_paused(make_world, start):
    world = make_world(major=26)
    world.pin(28, allow_downtime=True)
    del world.marks["done:schema_expand"]
    plan = world.plan(release=28, allow_downtime=True, deadline="1s")
    state = course.advance({**course.begin(start), "locked": True}, plan, {}, 0)
    assert (state["pause"], state["step"]) == (None, "schema_expand")


def test_a_long_roll_has_few_surveys(make_world, start):
    batches, state = roll(make_world(60), start, 10, wave_size=1)
    assert sum(map(len, batches)) == 60 and len(batches) < 15 and state["step"] == "unpin"
