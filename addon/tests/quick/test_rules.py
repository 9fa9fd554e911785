"""Properties of the pure rules, and that their SQL twins agree on every row."""

import datetime
import functools
import itertools

import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

from cinder_backup_status import rules, tables, views

NOW = datetime.datetime(2027, 1, 1)
FORMS = st.builds(rules.Form, split=st.booleans(), before_copy=st.sampled_from([rules.SIZE, rules.VOLUME]))
OWNERS = st.sampled_from("ab")
VALUES = st.sampled_from([*rules.BACKUP_STATUSES, None])


def claim(row, kind, owner, form):
    if row.settled != "available" and kind == rules.RESTORING:
        raise rules.Refused
    return rules.claimed(row, form, kind=kind, owner=owner, status=row.settled, size=None, now=NOW)


def assign(row, value, form):
    return rules.assigned(row, form, value=value, expected=[rules.backup_status(row)], now=NOW)


def migrate(row):
    return rules.split(row, rules.SIZE) if row.status in rules.BACKUP_STATUSES and not row.backup_status else row


def event(function, **arguments):
    return st.builds(functools.partial, st.just(function), **arguments)


EVENTS = st.one_of(
    event(claim, kind=st.sampled_from(rules.RUNNING), owner=OWNERS, form=FORMS),
    event(assign, value=VALUES, form=FORMS),
    event(rules.with_hold, owner=OWNERS, hold=st.sampled_from([rules.VOLUME, rules.SIZE, rules.NOTHING])),
    event(rules.backup_ended, owner=OWNERS, failed=st.booleans(), now=st.just(NOW)),
    st.sampled_from([rules.touched, rules.folded, migrate]),
)


@st.composite
def reachable_rows(draw):
    status = draw(st.sampled_from(rules.AT_REST))
    row = rules.Row(status, settled=status)
    for step in draw(st.lists(EVENTS, max_size=6)):
        try:
            row = step(row)
        except rules.Refused:
            continue
    return row


seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)


@seeded
@given(reachable_rows())
def test_whatever_protects_data_is_in_the_stored_status(row):
    value = rules.backup_status(row)
    assert rules.real_status(row) == row.settled
    if value in (rules.RESTORING, rules.ERROR_RESTORING):
        assert row.status == value
    if value in rules.RUNNING:
        assert rules.stock_status(row) == value


@seeded
@given(reachable_rows(), FORMS)
def test_a_running_job_admits_no_other_and_only_its_owner_ends_it(row, form):
    if rules.backup_status(row) in rules.RUNNING:
        with pytest.raises(rules.Refused):
            claim(row, rules.BACKING_UP, "c", form)
    if row.claim in rules.RUNNING and row.owner:
        assert rules.backup_ended(row, "c", False, NOW) == row
        assert rules.restore_ended(row, "c", "available", NOW) == row
        assert rules.with_hold(row, "c", rules.NOTHING) == row


@seeded
@given(reachable_rows(), st.sampled_from(["available", "reserved", "attaching", "error", rules.BACKING_UP]))
def test_a_claim_outlasts_any_other_write_and_a_driver_sees_that_write(row, written):
    after = rules.overwritten(row, row._replace(status=written))
    if row.claim == rules.BACKING_UP and row.owner:
        real = row.settled if written == rules.BACKING_UP else written
        assert (after.claim, after.locked, rules.real_status(after)) == (row.claim, row.locked, real)
        assert real in rules.AT_REST or rules.driver_status(after) == real
        assert rules.backup_ended(after, row.owner, False, NOW).status == real
    elif row.locked:
        assert after.locked


@seeded
@given(reachable_rows())
def test_folding_and_splitting_keep_what_cinder_sees(row):
    folded = rules.folded(row)
    assert (folded, folded.status) == (rules.cleared(folded), rules.stock_status(row))
    split = migrate(folded)
    assert (rules.real_status(split), rules.backup_status(split)) == (row.settled, rules.backup_status(folded))


def test_the_sql_views_agree_with_the_rules():
    engine, volumes = sa.create_engine("sqlite://"), tables.volumes
    attachment_sets = [[], ["attached"], ["reserved", "attached"], ["error_attaching"], ["attaching"], ["reserved"]]
    statuses = [*rules.BACKUP_STATUSES, "available", "extending"]
    claims = [(None, None), *itertools.product(rules.BACKUP_STATUSES, [rules.VOLUME, rules.SIZE, rules.NOTHING, "new"])]
    pasts = [(None, None, "in-use"), (True, "a", None), (None, "a", "attaching"), (None, "a", rules.BACKING_UP)]
    pairs = {
        views.claim(volumes): lambda row: row.claim or "",
        views.backup_status(volumes): lambda row: rules.backup_status(row) or "",
        views.real_status(volumes): rules.real_status,
        views.old_client_status(volumes): rules.old_client_status,
        **{views.stock_status(volumes, p): functools.partial(rules.stock_status, purpose=p) for p in rules.ALLOWED_BY},
    }
    with engine.begin() as connection:
        for table in (volumes, tables.attachments):
            connection.exec_driver_sql(f"CREATE TABLE {table.name} ({', '.join(table.c.keys())})")
        expected = []
        for number, (status, (value, hold), (touched, owner, previous), attached) in enumerate(
            itertools.product(statuses, claims, pasts, attachment_sets)
        ):
            row = rules.Row(status, previous, value, hold, owner, None, touched, rules.settled_status(attached))
            expected.append(tuple(view(row) for view in pairs.values()))
            columns = {"backup_status": value, "backup_status_hold": hold, "backup_status_touched": touched}
            columns.update(status=status, previous_status=previous, backup_status_owner=owner)
            connection.execute(sa.insert(volumes), {"id": number, **columns})
            links = [{"volume_id": number, "attach_status": each, "deleted": False} for each in attached]
            links.append({"volume_id": number, "attach_status": "attached", "deleted": True})
            connection.execute(sa.insert(tables.attachments), links)
        assert connection.execute(sa.select(*pairs).order_by(volumes.c.id)).all() == expected
