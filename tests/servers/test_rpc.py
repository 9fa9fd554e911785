"""The requests that find a stand-in and prove a service, through RabbitMQ."""

import time

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._inside import roll_call
from rabbitmq import until

KINDS = ["scheduler", "volume", "backup"]


def start(fleet, kind, host, *, works=True):
    service = fleet.start(kind, host)
    if kind == "backup" or (kind == "volume" and works):
        service.report = {"service_name": kind, "host": host, "capabilities": {"backend_state": works}}
    return service


def stays(question, expected, seconds=2):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert question() == expected
        time.sleep(0.05)


def test_only_a_service_that_listens_answers(helper, fleet):
    fleet.start("volume", "c1@b")
    fleet.start("backup", "c2").stop()
    assert helper.answer([("volume", "c1@b"), ("backup", "c2"), ("backup", "nowhere")]) == [True, False, False]


@pytest.mark.parametrize("kind", KINDS)
def test_a_driver_is_proven_by_its_own_report_to_the_schedulers(helper, fleet, kind):
    scheduler = fleet.start("scheduler", "s1")
    start(fleet, kind, "a peer")
    stays(lambda: helper.probe(kind, "c1", 0), None, 1)
    service = start(fleet, kind, "c1", works=False)
    if kind != "scheduler":
        assert until(lambda: helper.probe(kind, "c1", 0)) == "answering"
        stays(lambda: helper.probe(kind, "c1", 0), "answering", 1)
        service.report = {"service_name": kind, "host": "c1", "capabilities": {"backend_state": True}}
    until(lambda: helper.probe(kind, "c1", 0) == "working")
    # Overhearing takes nothing from the scheduler.
    until(lambda: kind == "scheduler" or service.report in scheduler.reports)


def test_a_backup_service_is_proven_behind_its_diversion_and_without_a_scheduler(helper, fleet):
    start(fleet, "backup", "c1")
    assert helper.divert("backup", [{"host": "c1", "cluster": None}], [], True) is None
    until(lambda: helper.probe("backup", "c1", 0) == "working")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("one_has_died", [False, True])
def test_twins_do_not_answer_for_a_new_process(helper, fleet, monkeypatch, kind, one_has_died):
    monkeypatch.setattr(roll_call, "TWIN_SECONDS", 1.5 if one_has_died else 100)
    if kind != "scheduler":
        fleet.start("scheduler", "s1")
    for _twin in range(1 if one_has_died else 2):
        start(fleet, kind, "shared@b")
    stays(lambda: helper.probe(kind, "shared@b", 2), None)
    start(fleet, kind, "shared@b")
    until(lambda: helper.probe(kind, "shared@b", 2) == "working")


@pytest.mark.parametrize("kind", ["volume", "backup"])
def test_twins_do_not_report_for_a_broken_driver(helper, fleet, kind):
    fleet.start("scheduler", "s1")
    start(fleet, kind, "shared@b")
    stays(lambda: helper.probe(kind, "shared@b", 1), None, 1)
    start(fleet, kind, "shared@b", works=False)
    until(lambda: helper.probe(kind, "shared@b", 1))
    stays(lambda: helper.probe(kind, "shared@b", 1), "answering", 3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [1, 3])
def test_stand_ins_are_counted_for_as_long_as_they_answer(helper, fleet, kind, count):
    if kind != "scheduler":
        fleet.start("scheduler", "s1")
    services = [start(fleet, kind, f"of{count}@b") for _ in range(count)]
    until(lambda: helper.listeners(kind, f"of{count}@b", count > 1, 1.5) == count)
    services[0].stop()
    until(lambda: helper.listeners(kind, f"of{count}@b", count > 1, 1.5) == count - 1)


def test_only_backup_services_that_work_count_as_reported(helper, fleet):
    fleet.start("scheduler", "s1")
    start(fleet, "backup", "c1")
    start(fleet, "backup", "c2", works=False)
    until(helper.backups_reported)
    stays(helper.backups_reported, ["c1"], 1)


@pytest.mark.parametrize(
    ("kind", "host", "cluster"), [("scheduler", "c1", None), ("volume", "c1@b", "k@b"), ("backup", "c1", None)]
)
def test_each_listener_is_woken_even_behind_a_diversion(helper, fleet, kind, host, cluster):
    service, rows = fleet.start(kind, host, cluster), [{"host": host, "cluster": cluster}]
    assert helper.divert(kind, rows, [], False) is None
    until(lambda: len(service.calls) >= len(service.servers))
    service.calls.clear()
    helper.wake(kind, rows)
    until(lambda: len(service.calls) >= len(service.servers))
