"""Each seed's result, as a line of JSON, and the table that they add up to: `python -m chaos.counts`."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

from chaos.seeds import FAULTS, Fault
from lab import paths

RESULTS = paths.ACCESS / "chaos" / "results.jsonl"
HEADINGS = (
    *("Fault", "Seeds passed", "The run's outcome", "Longest in the way"),
    *("Failed requests", "Failed jobs", "Slowest read"),
)


@dataclass
class Record:
    seed: int
    fault: Fault
    control: bool
    hosts: int
    violations: list[str] = field(default_factory=list)
    outcome: str = ""
    recovery: str = ""
    held: list[str] = field(default_factory=list)
    in_the_way_seconds: float = 0
    requests: int = 0
    failed_requests: int = 0
    jobs: int = 0
    failed_jobs: int = 0
    stranded: int = 0
    slowest_read: float = 0
    seconds: int = 0


def append(record: Record, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as lines:
        print(json.dumps(asdict(record)), file=lines)


def latest(file: Path, *, control: bool) -> list[Record]:
    """A replay takes the place of its seed's earlier result."""
    records = [Record(**json.loads(line)) for line in file.read_text().splitlines()] if file.exists() else []
    return list({one.seed: one for one in records if one.control == control}.values())


def table(records: list[Record]) -> str:
    groups = {f"`{fault}`": [one for one in records if one.fault == fault] for fault in FAULTS}
    rows = [_row(name, group) for name, group in {**groups, "All": records}.items() if group]
    return "\n".join(f"| {' | '.join(row)} |" for row in (HEADINGS, ["---"] * len(HEADINGS), *rows))


def _row(name: str, records: list[Record]) -> list[str]:
    outcomes = Counter(one.outcome for one in records if one.outcome)
    return [
        name,
        f"{sum(not one.violations for one in records)} of {len(records)}",
        ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items())),
        f"{max(one.in_the_way_seconds for one in records):.0f} s",
        f"{sum(one.failed_requests for one in records):,} of {sum(one.requests for one in records):,}",
        f"{sum(one.failed_jobs for one in records):,} of {sum(one.jobs for one in records):,}",
        f"{max(one.slowest_read for one in records):.1f} s",
    ]


if __name__ == "__main__":
    for title, is_control in (("In a roll", False), ("With no rollout", True)):
        if found := latest(RESULTS, control=is_control):
            print(f"{title}:\n\n{table(found)}\n")
