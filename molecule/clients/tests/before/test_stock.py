"""Records what stock Cinder does, and checks that the record is worth comparing with."""

import json
from collections import Counter

from clients import STOCK_TEMPEST, STOCK_TRANSCRIPT, tempest_suite, transcript


def test_command_lines():
    lines = transcript.record()
    STOCK_TRANSCRIPT.write_text(json.dumps(lines))

    assert {command: output for command, code, output in lines if code} == {
        "openstack volume delete disk": ["400"],
        "cinder backup-create --force disk": ["400"],
        "cinder snapshot-create --force True disk": ["400"],
    }
    printed = {command: output for command, _, output in lines}
    assert "disk" in printed["openstack volume list --status backing-up"]
    assert "disk" not in printed["cinder list --filters status=in-use"]


def test_tempest():
    outcomes = tempest_suite.outcomes()
    STOCK_TEMPEST.write_text(json.dumps(outcomes))

    assert Counter(outcome.partition(":")[0] for outcome in outcomes.values()) == {"passed": 10, "skipped": 3}, outcomes
