"""The tests run in order, and each takes the same rollout a little further. Every run has a new directory.

Faults within a wave are the chaos scenario's.
"""

import re
import time

import pytest

from support import observe, sql
from support.rollout import Playbook, upgrade


def kill_at(task, seconds=1.0):
    run = Playbook(soak=0)
    run.wait_for(rf"(TASK \[.*|cinder1: ){task}")
    time.sleep(seconds)
    assert run.running, run.output
    run.kill()
    print(re.findall(r"TASK \[(.*)\]", run.output)[-1])


def test_killed_in_preflight_and_while_staging():
    kill_at("Survey the Cinder hosts", 0.5)
    kill_at("Install the new code", 3)


def test_a_second_controller_is_told_who_holds_the_lock():
    first = Playbook()
    first.wait_for("(?s)Take the lock.*Survey the Cinder hosts")
    error = upgrade(expect="refused").report["error"]
    first.kill()
    assert re.search(r"holds the lock: upgrade by \w+@\S+, process \d+", error)


def test_the_lock_of_a_dead_controller_elsewhere_lapses():
    sql("""UPDATE rollout_cinder_marks SET value = JSON_SET(value, '$.machine', 'elsewhere') WHERE name = 'lock'""")
    seconds = int(re.search(r"lapses in (\d+) s", upgrade(expect="refused").report["error"])[1])
    assert seconds <= 120
    time.sleep(seconds)
    kill_at("dumping the database", 0.15)


@pytest.mark.parametrize(
    ("task", "seconds"),
    [("recording the rollout", 0.15), ("adding the add-on's schema", 0.15)],
)
def test_killed_before_the_waves(task, seconds):
    kill_at(task, seconds)


@pytest.mark.parametrize(
    ("task", "seconds"),
    [
        ("Lift the pins", 0.15),
        ("read the version caps", 0.3),
        ("Open the gate", 0.15),
        ("running Cinder's online migrations", 0.5),
        ("delete a canary volume", 0.6),
    ],
)
def test_killed_past_the_point_of_no_return(task, seconds):
    kill_at(task, seconds)


def test_killed_while_reporting():
    kill_at("Leave no lock", 0)
    assert "lock" in observe.marks()


def test_a_last_run_ends_where_a_clean_one_does():
    upgrade(expect="unchanged")
    observe.assert_settled(26, addon=True)
    assert observe.caps() == {"3.20"}
    assert upgrade(expect="unchanged").changed == 0
