"""The calls that prove a service, through RabbitMQ."""

import pytest
from rabbitmq import until


def test_only_a_service_that_listens_answers(helper, fleet):
    fleet.start("volume", "c1@b")
    fleet.start("backup", "c2").stop()
    assert helper.answer([("volume", "c1@b"), ("backup", "c2"), ("backup", "nowhere")]) == [True, False, False]


@pytest.mark.parametrize(
    ("kind", "report", "heard"),
    [
        ("scheduler", None, "working"),
        ("backup", ("c1", {"backend_state": True}), "working"),
        ("backup", ("c1", {"backend_state": False}), "answering"),
        ("volume", ("c1", {}), "working"),
        ("volume", ("a peer", {}), "answering"),
        ("volume", None, "answering"),
    ],
)
def test_a_driver_is_proven_by_its_own_report_to_the_schedulers(helper, fleet, monkeypatch, kind, report, heard):
    monkeypatch.setattr("ansible_collections.rollout.cinder.plugins.module_utils._inside.rpc.REPORT_SECONDS", 1)
    scheduler = fleet.start("scheduler", "s1")
    fleet.start(kind, "c1").report = report and {"service_name": kind, "host": report[0], "capabilities": report[1]}
    assert helper.probe(kind, "c1") is None
    assert until(lambda: helper.probe(kind, "c1")) == heard
    # Overhearing takes nothing from the scheduler.
    until(lambda: len(scheduler.reports) == bool(report))


def test_every_scheduler_hears_that_a_backup_service_is_down(helper, fleet):
    schedulers = [fleet.start("scheduler", host) for host in ("s1", "s2")]
    helper.report_down([{"host": "c1", "zone": "west"}])
    capabilities = {"backend_state": False, "driver_name": None, "availability_zone": "west"}
    report = {"service_name": "backup", "host": "c1", "capabilities": capabilities}
    until(lambda: all(scheduler.reports == [report] for scheduler in schedulers))


@pytest.mark.parametrize(("kind", "host", "cluster"), [("scheduler", "c1", None), ("volume", "c1@b", "k@b")])
def test_each_listener_is_woken_even_behind_a_diversion(helper, fleet, kind, host, cluster):
    service, rows = fleet.start(kind, host, cluster), [{"host": host, "cluster": cluster}]
    assert helper.divert(kind, rows) is None
    helper.wake(kind, rows)
    until(lambda: len(service.calls) == 2 * len(service.servers))
