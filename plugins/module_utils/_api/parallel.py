"""Runs API calls side by side, but few enough to leave the cloud's workers to its users."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

WORKERS = 8

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(call: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results, in the items' order. The first error cancels the calls that have not begun."""
    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(call, items))


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
