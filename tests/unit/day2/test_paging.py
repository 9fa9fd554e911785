import random
import threading

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._api.errors import NotFound
from ansible_collections.rollout.cinder.plugins.module_utils._api.paging import read_all


class Table:
    """Pages as Cinder does, and deletes and inserts `churn` rows before each answer."""

    def __init__(self, size, cap, churn=0, seed=0):
        self.random, self.cap, self.churn = random.Random(seed), cap, churn
        self.ids = {self.new_id() for _ in range(size)}
        self.lasting, self.requests, self.lock = set(self.ids), 0, threading.Lock()

    def new_id(self):
        return f"{self.random.getrandbits(64):016x}"

    def page(self, query):
        with self.lock:
            self.requests += 1
            self.ids -= set(self.random.sample(sorted(self.ids), min(self.churn, len(self.ids))))
            self.ids |= {self.new_id() for _ in range(self.churn // 2)}
            self.lasting &= self.ids
            if query["marker"] and query["marker"] not in self.ids:
                raise NotFound("marker", 404)
            limit = min(self.cap, query["limit"])
            rows = [{"id": one} for one in sorted(self.ids) if one > (query["marker"] or "")]
            rows = rows[query["offset"] or 0 :][:limit]
            return rows, len(rows) == limit


@pytest.mark.parametrize("cap", [1, 2, 7, 100, 300, 1000])
@pytest.mark.parametrize("size", [0, 1, 7, 14, 100, 500, 501, 1200])
def test_every_row_is_read_once(size, cap):
    table = Table(size, cap)
    assert [row["id"] for row in read_all(table.page)] == sorted(table.ids)


@pytest.mark.parametrize("seed", range(20))
def test_no_lasting_row_is_skipped_while_others_come_and_go(seed):
    table = Table(600, cap=20, churn=8, seed=seed)
    ids = [row["id"] for row in read_all(table.page)]
    assert len(ids) == len(set(ids))
    assert table.lasting
    assert table.lasting <= set(ids)


@pytest.mark.parametrize("cap", [300, 1000])
def test_a_long_listing_is_read_in_full_pages(cap):
    table = Table(20_000, cap)
    list(read_all(table.page))
    assert table.requests <= 20_000 / cap + 13


def test_a_short_listing_takes_one_request():
    table = Table(50, cap=1000)
    list(read_all(table.page))
    assert table.requests == 1
