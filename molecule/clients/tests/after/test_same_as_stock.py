import json

from clients import STOCK_TEMPEST, STOCK_TRANSCRIPT, tempest_suite, transcript
from support import observe


def test_the_addon_is_live():
    observe.assert_settled(25, addon=True)


def test_command_lines():
    lines, stock = transcript.record(), json.loads(STOCK_TRANSCRIPT.read_text())

    assert lines == stock, "\n".join(f"stock: {old}\nnow:   {new}" for old, new in zip(stock, lines) if old != new)


def test_tempest():
    assert tempest_suite.outcomes() == json.loads(STOCK_TEMPEST.read_text())
