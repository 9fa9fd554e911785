"""The tables and the chart of docs/speed.md. The page's other text is written by hand."""

from __future__ import annotations

import math
import re
from statistics import median, quantiles
from typing import Any

import jinja2

from bench.results import Figure
from support.hosts import CHECKOUT

PAGE = CHECKOUT / "docs/speed.md"
HEADER = ["What", "Ours", "Baseline", "Ratio", "Runs", "Target"]
# The range of many samples shows only their outliers.
MOST_FOR_A_RANGE = 9


def cells(figure: Figure) -> list[str]:
    baseline = ratio = ""
    if figure.baseline:
        baseline = f"{figure.against}: {_spread(figure.baseline, f' {figure.unit}')}"
        ratio = _spread(figure.ratios, "x faster" if figure.faster else "x")
    runs = " and ".join(dict.fromkeys(str(len(each)) for each in (figure.ours, figure.baseline) if each))
    return [figure.name, _spread(figure.ours, f" {figure.unit}"), baseline, ratio, runs, _target(figure)]


def write(records: dict[str, dict[str, Any]]) -> None:
    """Fill each `<!-- bench: PART ... -->` block of the page with those parts' figures."""

    def table(block: re.Match[str]) -> str:
        rows = [cells(figure) for part in block[2].split() for figure in records[part]["figures"]]
        lines = [f"| {' | '.join(row)} |" for row in (HEADER, ["---"] * len(HEADER), *rows)]
        return "\n".join([block[1], *lines, block[3]])

    text = re.sub(r"(<!-- bench: ([\w -]+) -->).*?(<!-- end -->)", table, PAGE.read_text(), flags=re.DOTALL)
    hardware = "; ".join(dict.fromkeys(record["hardware"] for record in records.values()))
    PAGE.write_text(re.sub(r"(?m)^Measured on .*$", f"Measured on {hardware}.", text))
    figures = [figure for record in records.values() for figure in record["figures"] if figure.faster]
    PAGE.with_suffix(".svg").write_text(chart(figures))


def chart(figures: list[Figure]) -> str:
    loader = jinja2.PackageLoader("bench", ".")
    template = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template("chart.svg.j2")
    decades = math.ceil(math.log10(max(10, *(median(figure.ratios) for figure in figures))))
    return template.render(figures=figures, decades=decades, median=median, number=_number, log=math.log10) + "\n"


def _target(figure: Figure) -> str:
    if figure.met is None:
        return ""
    if figure.faster:
        target = f"at least {figure.faster:g}x"
    else:
        target = f"at most {figure.cost:g}x" if figure.cost else f"at most {figure.limit:g} {figure.unit}"
    return f"{target}: {'met' if figure.met else '**missed**'}"


def _spread(samples: list[float], unit: str) -> str:
    ends = quantiles(samples)[::2] if len(samples) > MOST_FOR_A_RANGE else (min(samples), max(samples))
    low, high = map(_number, ends)
    return _number(median(samples)) + unit + ("" if low == high else f" ({low} to {high})")


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or isinstance(value, int) else f"{value:#.3g}"
