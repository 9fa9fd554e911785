from xml.etree import ElementTree

import pytest

from bench import page
from bench.results import Figure


@pytest.mark.parametrize(
    ("figure", "ratio", "verdict"),
    [
        (
            Figure("", "s", [1.0, 2.0, 4.0], [3.0, 4.0, 4.0], faster=2),
            "2.00x faster (1.00 to 3.00)",
            "at least 2x: met",
        ),
        (Figure("", "s", [2.0], [1.0, 3.0, 9.0], faster=2), "1.50x faster", "at least 2x: **missed**"),
        (Figure("", "s", [1.04], [1.0], cost=1.03), "1.04x", "at most 1.03x: **missed**"),
        (Figure("", "ms", [1, 1, 101], limit=100), "", "at most 100 ms: **missed**"),
        (Figure("", "s", [1.0], [2.0]), "0.500x", ""),
    ],
)
def test_a_figure_is_judged_by_its_own_target(figure, ratio, verdict):
    assert page.cells(figure)[3::2] == [ratio, verdict]


def test_rendering_replaces_only_the_figures(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "PAGE", tmp_path / "speed.md")
    page.PAGE.write_text("Measured on none.\n<!-- bench: one -->\nold\n<!-- end -->\nMethod.\n")
    records = {"one": {"hardware": "a box", "seconds": 120, "figures": [Figure("A & B", "s", [1.0], [40.0], faster=2)]}}
    page.write(records)
    first = page.PAGE.read_text()
    page.write(records)
    assert page.PAGE.read_text() == first
    assert [word in first for word in ("old", "a box", "| A & B |", "Method.")] == [False, True, True, True]
    assert {"A & B", "40.0x", "100x"} <= set(ElementTree.parse(tmp_path / "speed.svg").getroot().itertext())
