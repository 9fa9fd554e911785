"""The pins and the cordon, in Cinder's own services table."""

import json

import pytest
import sqlalchemy as sa
from ansible_collections.rollout.cinder.plugins.module_utils import _records
from ansible_collections.rollout.cinder.plugins.module_utils._inside import services
from ansible_collections.rollout.cinder.plugins.module_utils._names import CORDON_REASON, PIN_HOST

PINS = [{"binary": f"cinder-{kind}", "zone": "nova", "rpc": "3.19", "objects": "1.39"} for kind in ("backup", "volume")]


def states(helper):
    return {(row["binary"], row["host"]): (row["disabled"], row["disabled_reason"]) for row in helper.rows()}


def test_a_pin_is_one_row_that_is_disabled_and_down_and_goes_without_a_trace(helper, insert):
    insert("services", binary="cinder-volume", host="c1@b")
    helper.take_lease({"id": "ours"}, None)
    helper.pin(PINS, {"journey": "open"})
    helper.pin([{**pin, "rpc": "3.20"} for pin in PINS], {})
    pins = [row for row in helper.rows() if row["host"] == PIN_HOST]
    assert [{key: row[key] for key in PINS[0]} for row in pins] == PINS
    assert all(row["disabled"] and row["silent_for"] > 10**8 for row in pins)
    assert helper.marks()["journey"] == "open"
    helper.unpin({"journey": "committed"})
    assert helper._database.rows("SELECT host FROM services") == [{"host": "c1@b"}]
    assert helper.marks()["journey"] == "committed"


def test_the_pins_never_change_without_their_marks(helper):
    with pytest.raises(sa.exc.DBAPIError):
        helper.pin(PINS, {"without": "its table"})
    assert helper.rows() == []
    helper.pin(PINS, {})
    with pytest.raises(sa.exc.DBAPIError):
        helper.unpin({"without": "its table"})
    assert len(helper.rows()) == 2


def test_the_cordon_touches_one_backup_service(helper, insert):
    for binary, host in (("cinder-backup", "c1"), ("cinder-backup", "c2"), ("cinder-scheduler", "c1")):
        insert("services", binary=binary, host=host, disabled=0)
    before = states(helper)
    services.cordon(helper._database, "c1")
    assert states(helper) == {**before, ("cinder-backup", "c1"): (1, CORDON_REASON)}
    services.uncordon(helper._database, "c2")
    assert states(helper) != before
    services.uncordon(helper._database, "c1")
    assert states(helper) == before


@pytest.mark.parametrize("reason", ["a bad disk", None])
def test_a_service_that_the_operator_disabled_stays_disabled(helper, insert, reason):
    insert("services", binary="cinder-backup", host="c1", disabled=1, disabled_reason=reason)
    services.cordon(helper._database, "c1")
    services.uncordon(helper._database, "c1")
    assert states(helper) == {("cinder-backup", "c1"): (1, reason)}


def test_the_survey_has_the_keys_of_its_records_and_no_deleted_row(helper, insert):
    insert("services", binary="cinder-backup", host="c1", created_at="2020-01-01")
    insert("services", binary="cinder-backup", host="gone", deleted=1)
    [row], server = json.loads(json.dumps([helper.rows(), helper.database_server()]))
    assert set(row) == set(_records.ServiceRow.__annotations__)
    assert set(server) == set(_records.DatabaseServer.__annotations__) and len(server["revisions"]) == 1


@pytest.mark.parametrize(("status", "lacks"), [("creating", False), ("available", True)])
def test_only_a_finished_volume_must_have_a_service(helper, insert, status, lacks):
    insert("volumes", id="v", status=status, use_quota=1, created_at="2020-01-01")
    assert helper.lacks_service_uuids() == lacks
