"""A seed's pass means something only if the allowance is narrow, and an untrue report is noticed."""

import pytest

from chaos import counts, seeds
from chaos.allowance import Outage, excuses
from chaos.truth import untruths
from support.tally import Failure

OUTAGE = Outage(began=100, unrouted=106, back=120)
API, BACKUP = ("cinder1", "cinder-api"), ("cinder1", "cinder-backup")
NEW, MIXED = {API: "29", BACKUP: "29"}, {API: "29", BACKUP: "28"}
DONE = {"action": "upgrade", "outcome": "done", "error": None, "next": [], "steps": [], "timeline": []}
DONE["can_roll_back"] = True
FAILED = {**DONE, "outcome": "failed", "error": "A host is lost.", "next": ["again"]}
ROW = {"host": "cinder1", "service": "cinder-backup", "outcome": "serving", "put_back": False}


def is_excused(fault, kind, began, ended):
    return excuses(fault, OUTAGE, Failure("", kind, "", began, ended))


@pytest.mark.parametrize("fault", ["kill_controller", "kill_helper", "ctrl_c", "burst_of_backups", "rabbitmq_alarm"])
def test_these_faults_excuse_nothing(fault):
    assert not any(is_excused(fault, kind, 99, 101) for kind in ("GET", "POST", "backup"))


@pytest.mark.parametrize("fault", seeds.FAULTS)
@pytest.mark.parametrize("kind", ["GET", "POST", "backup"])
def test_no_fault_excuses_what_failed_before_it_or_began_after_it(fault, kind):
    assert not is_excused(fault, kind, 90, 99.9)
    assert not is_excused(fault, kind, 120.1, 121)


@pytest.mark.parametrize(
    ("fault", "kind", "began", "expected"),
    [
        ("cut_stand_in", "GET", 99, True),
        ("cut_stand_in", "GET", 105, True),
        ("cut_stand_in", "GET", 107, False),
        ("cut_restarting_host", "create", 119, True),
        ("restart_rabbitmq", "GET", 101, False),
        ("restart_rabbitmq", "POST", 101, True),
        ("restart_mariadb", "GET", 119, True),
        ("restart_haproxy", "backup", 95, True),
    ],
)
def test_a_failure_during_the_outage(fault, kind, began, expected):
    assert is_excused(fault, kind, began, 180) == expected


@pytest.mark.parametrize(
    ("fault", "code", "report", "releases"),
    [
        (None, 0, DONE, NEW),
        ("restart_mariadb", 2, FAILED, MIXED),
        ("kill_controller", -9, {**DONE, "outcome": "interrupted"}, MIXED),
        ("ctrl_c", 99, DONE, NEW),
        (None, 2, {**FAILED, "timeline": [ROW, {**ROW, "put_back": True}]}, MIXED),
    ],
)
def test_a_true_report(fault, code, report, releases):
    assert not list(untruths("upgrade", fault, code, report, releases))


@pytest.mark.parametrize(
    ("code", "report", "releases", "expected"),
    [
        (2, DONE, NEW, "exit 2"),
        (0, FAILED, MIXED, "exit 0"),
        (0, DONE, MIXED, "called done"),
        (0, {**DONE, "action": "rollback"}, NEW, "is of rollback"),
        (2, {**FAILED, "outcome": "interrupted"}, MIXED, "outcome is interrupted"),
        (2, {**FAILED, "outcome": "refused"}, MIXED, "refused, yet"),
        (2, {**FAILED, "next": []}, MIXED, "without a command"),
        (2, {**FAILED, "steps": [{"name": "rolling_restart", "state": "done"}]}, MIXED, "called done"),
        (2, {**FAILED, "timeline": [ROW]}, MIXED, "against the timeline"),
        (2, {**FAILED, "can_roll_back": False}, MIXED, "called closed"),
    ],
)
def test_an_untrue_report(code, report, releases, expected):
    (found,) = untruths("upgrade", "restart_mariadb", code, report, releases)
    assert expected in found


def test_a_replay_takes_the_place_of_its_seed_but_the_control_does_not(tmp_path):
    file = tmp_path / "results.jsonl"
    for seed, control, violations in [(3, False, ["lost"]), (13, False, ["lost"]), (3, False, []), (3, True, ["lost"])]:
        counts.append(counts.Record(seed, "ctrl_c", control, 3, violations, outcome="interrupted", requests=600), file)

    assert "| `ctrl_c` | 1 of 2 | 2 interrupted | 0 s | 0 of 1,200 |" in counts.table(
        counts.latest(file, control=False)
    )
