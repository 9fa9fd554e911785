"""The tests run in order, and each takes the same rollout a little further. Every run has a new directory."""

import re
import time

import pytest

from support import lab, observe, on_host, sql
from support.rollout import Playbook, upgrade


def kill_at(task, seconds=1.0, **variables):
    run = Playbook(**variables)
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
    [("recording the starting point", 0.15), ("adding the add-on's schema", 0.15)],
)
def test_killed_before_the_waves(task, seconds):
    kill_at(task, seconds)


def test_a_host_is_lost_during_a_wave():
    run = Playbook()
    run.wait_for("prove .*cinder-api on cinder1, cinder2")
    time.sleep(2)
    lab("stop-host", "cinder2")
    assert "cinder2 cannot be reached" in run.finish("failed").report["error"]
    assert observe.balancer() == {"cinder1": "UP", "cinder2": "MAINT", "cinder3": "UP"}
    lab("start-host", "cinder2")


def test_killed_while_the_backups_are_held():
    kill_at("prove .*cinder-backup.* on .*cinder3", 1.2)


def test_mariadb_goes_away_during_a_wave():
    on_host("cinder1", "rm /etc/cinder/cinder.conf.d/*.conf && systemctl restart cinder-volume cinder-backup")
    run = Playbook(start_timeout=20)
    run.wait_for("prove .*cinder-volume")
    time.sleep(1.5)
    on_host("infra", "systemctl stop mariadb")
    result = run.finish("failed")
    on_host("infra", "systemctl start mariadb")
    assert "Cinder's database failed" in result.report["error"]
    assert "to resume: ansible-playbook" in result.output


def test_killed_with_an_api_out_of_the_load_balancer():
    on_host("cinder1", "rm /etc/cinder/cinder.conf.d/*.conf && systemctl restart cinder-api")
    kill_at("prove .*cinder-api on cinder1", 1)
    assert observe.balancer()["cinder1"] == "MAINT"


@pytest.mark.parametrize(
    ("task", "seconds"),
    [
        ("Lift the pins", 0.15),
        ("read the version caps", 0.3),
        ("Open the gate", 0.15),
        ("running Cinder's online migrations", 0.5),
        ("canary", 0.6),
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


def test_a_run_outlasts_a_restart_of_rabbitmq():
    on_host("cinder2", "rm /etc/cinder/cinder.conf.d/*.conf && systemctl restart cinder-scheduler")
    run = Playbook()
    run.wait_for("prove .*: cinder-scheduler")
    on_host("infra", "systemctl restart rabbitmq-server")
    run.finish("done")
    observe.assert_settled(26, addon=True)
