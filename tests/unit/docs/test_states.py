"""docs/states.md against the add-on's own rules."""

import re
from contextlib import suppress
from functools import partial

import pytest

import tree
from cinder_backup_status import rules

PAGE = (tree.ROOT / "docs/states.md").read_text()
BACKUP, RESTORE, VOLUME = re.findall(r"(?s)```mermaid\n(.*?)```", PAGE)
HOLDS = {rules.VOLUME: "held", rules.SIZE: "sized", rules.NOTHING: "free"}
NAMES = {None: "none", rules.ERROR_BACKING_UP: "failed", rules.RESTORING: "restoring"}


def claim(kind, status):
    return partial(rules.claimed, form=rules.Form(split=True), kind=kind, owner="b", status=status, size=None, now=None)


# The events that can reach a volume while its job is of this kind, by their labels in the diagrams.
REQUESTS = {
    "backup while available": claim(rules.BACKING_UP, "available"),
    "backup while in-use": claim(rules.BACKING_UP, "in-use"),
    "restore while available": claim(rules.RESTORING, "available"),
}
JOB_EVENTS = {
    rules.BACKING_UP: {
        "copy taken": partial(rules.with_hold, owner="b", hold=rules.NOTHING),
        "done": partial(rules.backup_ended, owner="b", failed=False, now=None),
        "failure": partial(rules.backup_ended, owner="b", failed=True, now=None),
    },
    rules.RESTORING: {
        label: partial(rules.restore_ended, owner="b", status=status, now=None)
        for label, status in (("done", "available"), ("cancelled", "error"), ("failure", rules.ERROR_RESTORING))
    },
}


def name(row):
    value = rules.backup_status(row)
    return HOLDS[row.hold] if value == rules.BACKING_UP else NAMES.get(value, value)


@pytest.fixture(scope="module")
def moves():
    """Every change of state that the rules allow, starting from a volume at rest."""
    rows, found = [rules.Row(status, settled=status) for status in rules.AT_REST], []
    for row in rows:
        for label, event in {**REQUESTS, **JOB_EVENTS.get(row.backup_status, {})}.items():
            with suppress(rules.Refused):
                after = event(row)
                found += [(row, after, label)] if name(after) != name(row) else []
                rows += [after] if after not in rows else []
    return found


def test_the_backup_and_restore_diagrams_have_every_move_and_no_other(moves):
    drawn = set(re.findall(r"(\w+) --> (\w+): (.*)", BACKUP + RESTORE))
    assert drawn == {(name(before), name(after), label) for before, after, label in moves}


def test_what_each_state_allows(moves):
    rows = {name(after): after for _before, after, _label in moves}
    table = re.findall(r"(?m)^\| `([\w-]+)`.* \| (yes|no) \| (yes|no) \| `?(.*?)`? \|$", PAGE)

    def facts(row):
        real = rules.real_status(row)
        allows = [
            "yes" if rules.stock_status(row, purpose) == real else "no" for purpose in (rules.ATTACH, rules.EXTEND)
        ]
        shown = rules.old_client_status(row)
        return (row.backup_status, *allows, "the real status" if shown == real else shown)

    assert table == [
        facts(rows[state]) for state in ("sized", "free", "held", "restoring", "error_restoring", "failed")
    ]


def test_a_backup_leaves_each_status_of_the_volume_diagram_alone(moves):
    free = next(after for _before, after, _label in moves if name(after) == "free")
    statuses = {state.replace("used", "in-use") for edge in re.findall(r"(\w+) --> (\w+)", VOLUME) for state in edge}
    assert statuses > set(rules.AT_REST)
    for status in statuses:
        row = free._replace(status=status)
        assert rules.real_status(row) == status
        assert {JOB_EVENTS[rules.BACKING_UP][end](row).status for end in ("done", "failure")} == {status}
