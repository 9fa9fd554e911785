"""Who listens under a name, and whether a process that has just started is among them.

Several services may share one name. Any of these twins answers a call to it, and an answer does not say who gave it.
So for them one request goes to all, and the answers are counted.
"""

from __future__ import annotations

import time
from typing import Callable

from .._names import binary
from .._records import Heard
from .caller import Address, Caller, Request, Tally

# The call behind os-services/get-log, and the version that introduced it. It changes nothing.
PING_VERSIONS = {"scheduler": "3.7", "volume": "3.12", "backup": "2.1"}
LOG_LEVEL = {
    "versioned_object.name": "LogLevel",
    "versioned_object.namespace": "cinder",
    "versioned_object.version": "1.0",
    "versioned_object.data": {"prefix": "cinder.service"},
}
REPORT_VERSIONS = {"volume": "3.0", "backup": "2.2"}
REMEMBERED_SECONDS = 120
# A twin that has not answered by then is taken to be gone.
TWIN_SECONDS = 10
# To report, a volume service asks its array.
VOLUME_REPORT_SECONDS, SLOW_ARRAY_SECONDS = 2, 30
AGAIN_SECONDS = 0.4
# In a large cloud, a request that goes to all is repeated less often.
ANSWERS_A_SECOND = 10


def ping(kind: str, *, wants_answer: bool = True) -> Request:
    return Request("get_log_levels", PING_VERSIONS[kind], {"log_request": LOG_LEVEL}, wants_answer)


def report_request(kind: str) -> Request:
    # All backup services get it, and always report. Their answers would add nothing.
    return Request("publish_service_capabilities", REPORT_VERSIONS[kind], {}, kind == "volume", wants_reports=True)


def any_named(kind: str, host: str) -> Address:
    return Address(f"{binary(kind)}.{host}")


def all_named(kind: str, host: str) -> Address:
    """Only a volume backend has a topic to itself. The others' reaches every service of their kind."""
    return Address(f"{binary(kind)}.{host}" if kind == "volume" else binary(kind), fanout=True)


class Question:
    """One request, repeated. A late answer counts."""

    def __init__(self, caller: Caller, address: Address, request: Request) -> None:
        self._caller, self._address, self._request = caller, address, request
        self._tallies: list[Tally] = []

    def ask(self, every: float, if_unanswered: float = 0) -> list[Tally]:
        """Ask again if that is due, and give what has come of it lately, the oldest first."""
        last = self._tallies[-1] if self._tallies else None
        if not last or last.age > max(
            every,
            0 if last.answers or last.broken else if_unanswered,
            (len(last.answers) + len(last.reports)) / ANSWERS_A_SECOND,
        ):
            kept = [tally for tally in self._tallies if tally.age < REMEMBERED_SECONDS]
            self._tallies = [*kept, self._caller.ask(self._address, self._request)]
        return self._tallies


class Presence:
    """How many processes listen under a name."""

    def __init__(self, caller: Caller, kind: str, host: str, shared: bool) -> None:
        self._host, self._by_reports = host, shared and kind == "backup"
        address = all_named(kind, host) if shared else any_named(kind, host)
        self._question = Question(caller, address, report_request(kind) if self._by_reports else ping(kind))

    def count(self, within: float) -> int:
        since = time.monotonic() - within
        return max(sum(moment > since for moment in self._moments(one)) for one in self._question.ask(within / 3))

    def _moments(self, tally: Tally) -> list[float]:
        if self._by_reports:
            return [report.moment for report in tally.reports if report.host == self._host and report.working]
        return tally.answers


class Examination:
    """Of a starting process. It begins as soon as the old one is gone, when only the twins can answer."""

    def __init__(self, caller: Caller, kind: str, host: str, twins: int) -> None:
        self._kind, self._host, self._twins = kind, host, twins
        # A backup service's own queue is still diverted.
        address = all_named(kind, host) if twins or kind == "backup" else any_named(kind, host)
        self._pings = Question(caller, address, ping(kind))
        self._reports = None if kind == "scheduler" else Question(caller, address, report_request(kind))
        self._first: dict[Question, Tally] = {}
        if twins and kind == "volume" and self._reports:
            self._first[self._reports] = self._reports.ask(0)[0]

    def heard(self) -> Heard | None:
        if self._kind == "backup" and self._reports:
            if self._has_one_more(self._reports, self._working):
                return "working"
            return "answering" if self._has_one_more(self._reports, self._reporting) else None
        if not self._has_one_more(self._pings, lambda tally: len(tally.answers)):
            return None
        if not self._reports or self._has_one_more(
            self._reports, self._working, VOLUME_REPORT_SECONDS, SLOW_ARRAY_SECONDS
        ):
            return "working"
        return "answering"

    def _reporting(self, tally: Tally) -> int:
        return sum(report.host == self._host for report in tally.reports)

    def _working(self, tally: Tally) -> int:
        return sum(report.host == self._host and report.working for report in tally.reports)

    def _has_one_more(
        self, question: Question, count: Callable[[Tally], int], every: float = AGAIN_SECONDS, patience: float = 0
    ) -> bool:
        tallies = question.ask(every, patience)
        first = self._first.setdefault(question, tallies[0])
        settled = first.age > TWIN_SECONDS and not first.broken
        return max(map(count, tallies)) > (min(self._twins, count(first)) if settled else self._twins)
