"""Reads every page of a Cinder listing, several at a time, while rows come and go."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeVar

from .errors import NotFound
from .parallel import in_parallel
from .rows import Filters, Row

# Cinder spends a millisecond on each row. Pages start small, so that a listing of some hundreds is shared out too.
FIRST_PAGE_SIZE = 100
GROWTH = 2.5
MAX_PAGE_SIZE = 1000
PAGES_AT_ONCE = 4

SomeRow = TypeVar("SomeRow", bound=Row)
Page = tuple[list[SomeRow], bool]  # The rows, and whether more may follow.
GetPage = Callable[[Filters], Page[SomeRow]]


def read_all(get_page: GetPage[SomeRow]) -> Iterator[SomeRow]:
    """In order of id. A row that exists throughout is returned exactly once."""
    ids: list[str] = []
    offsets, size, cap = [0], FIRST_PAGE_SIZE, MAX_PAGE_SIZE
    more = True
    while more:
        try:
            pages = _pages_after(get_page, ids[-1] if ids else None, offsets, size)
        except NotFound:
            if not ids:
                raise
            ids.pop()  # Cinder refuses a marker that has been deleted.
            continue
        for offset, (page, more_after) in zip(offsets, pages):
            last = ids[-1] if ids else ""
            # Deletions shift offsets. Only a page that overlaps the one before it proves that none was skipped.
            if offset and (not page or page[0]["id"] > last):
                break
            fresh = [row for row in page if row["id"] > last]
            ids.extend(row["id"] for row in fresh)
            yield from fresh
            more = more_after
            if not more:
                break
        if len(pages[0][0]) < size:
            cap = len(pages[0][0])  # The cloud's own is lower.
        size = min(cap, int(size * GROWTH))
        step = size - max(1, size // 100)
        offsets = [step * index for index in range(PAGES_AT_ONCE)] if step > 0 else [0]


def _pages_after(get_page: GetPage[SomeRow], marker: str | None, offsets: list[int], size: int) -> list[Page[SomeRow]]:
    query: Filters = {"sort": "id:asc", "limit": size, "marker": marker}
    return in_parallel(lambda offset: get_page({**query, "offset": offset or None}), offsets)
