"""Figures, their targets, and the JSON files that keep them."""

from __future__ import annotations

import json
import os
import platform
import re
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from lab.shell import LabError
from support.hosts import CHECKOUT

DIRECTORY = CHECKOUT / ".bench"
CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Figure:
    """Samples of ours and of a baseline. At most one of the three targets is set."""

    name: str
    unit: str
    ours: list[float]
    baseline: list[float] = field(default_factory=list)
    against: str = ""
    faster: float | None = None  # the least baseline over ours
    cost: float | None = None  # the most ours over baseline
    limit: float | None = None  # the most that any sample may be

    @property
    def ratios(self) -> list[float]:
        """Pair by pair where the samples were taken in pairs, and otherwise against the baseline's median."""
        paired = len(self.ours) == len(self.baseline)
        pairs = zip(self.ours, self.baseline if paired else [median(self.baseline)] * len(self.ours))
        return [theirs / ours if self.faster else ours / theirs for ours, theirs in pairs]

    @property
    def met(self) -> bool | None:
        if self.faster:
            return median(self.ratios) >= self.faster
        if self.cost:
            return median(self.ratios) <= self.cost
        return max(self.ours) <= self.limit if self.limit else None


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    began = time.perf_counter()
    answer = work(*arguments, **keywords)
    return time.perf_counter() - began, answer


def fewer(repeats: int) -> int:
    """The repeats of what takes minutes."""
    return max(1, repeats - 1)


def path_of(part: str) -> Path:
    return DIRECTORY / f"{part}.json"


def save(part: str, figures: list[Figure], seconds: float) -> None:
    DIRECTORY.mkdir(exist_ok=True)
    record = {"hardware": _hardware(), "seconds": round(seconds), "figures": [asdict(each) for each in figures]}
    path_of(part).write_text(json.dumps(record, indent=1))


def load(parts: list[str]) -> dict[str, dict[str, Any]]:
    if missing := [part for part in parts if not path_of(part).exists()]:
        raise LabError(f"Some parts have no results. Run `make bench PARTS='{' '.join(missing)}'` first.")
    records = {part: json.loads(path_of(part).read_text()) for part in parts}
    return {part: {**each, "figures": [Figure(**f) for f in each["figures"]]} for part, each in records.items()}


def _hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{CORES} cores of an {model[1] if model else platform.machine()} with {memory:.0f} GB"
