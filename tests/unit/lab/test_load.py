"""The load's zero means something only if it counts every failure."""

import pytest
import requests

from lab import configure
from lab.options import Options
from lab.shell import wait_for
from support import ApiError, Cloud, JobFailed, Load
from support.load import CountedCloud
from support.tally import Tally


@pytest.fixture
def replies(monkeypatch):
    """What the API says next: a status with a body, or an exception."""
    Options().save()
    configure.access_files(Options())
    queue = []

    def request(self, method, path, json=None, **extra):
        reply = queue.pop(0)
        if isinstance(reply, Exception):
            raise reply
        response = requests.Response()
        response.status_code, response._content = reply
        response.request = requests.Request(method)
        return response

    monkeypatch.setattr(Cloud, "request", request)
    return queue


@pytest.mark.parametrize("reply", [(503, b"no server"), (404, b"lost"), ConnectionResetError("reset")])
def test_a_failed_request_is_counted_and_not_retried(replies, reply):
    tally = Tally()
    replies += [reply, (200, b'{"volume": {}}')]

    with pytest.raises((ApiError, ConnectionResetError)):
        CountedCloud(tally).volume("v")

    assert (tally.total, len(tally.failures), len(replies)) == (1, 1, 1)


def test_not_finding_what_was_deleted_is_no_failure(replies):
    tally = Tally()
    replies += [(202, b""), (404, b"gone")]

    CountedCloud(tally).delete_volume("v")

    assert (tally.total, tally.failures) == (2, [])


def test_a_backup_in_error_gives_its_reason(replies):
    replies.append((200, b'{"backup": {"status": "error", "fail_reason": "host restarted"}}'))
    with pytest.raises(JobFailed, match="host restarted"):
        Cloud().wait_for_backup("b")


def test_a_user_goes_on_after_a_failed_job(replies):
    replies += [(500, b"boom")] * 10_000
    with Load(readers=0, backup_users=0, pause=0.001) as load:
        wait_for("a second cycle", lambda: load.jobs.total > 1, interval=0.01)

    assert len(load.jobs.failures) == load.jobs.attempts["create"] == load.requests.total
    assert "boom" in load.jobs.failures[0].detail


def test_a_job_that_is_given_up_counts_as_failed_and_no_other_begins(replies):
    replies += [(200, b'{"volume": {"id": "v", "status": "creating"}}')] * 100
    with Load(readers=0, backup_users=0) as load:
        wait_for("a poll", lambda: load.requests.total > 1, interval=0.01)
        load.give_up()

    assert load.jobs.attempts == {"create": 1}
    assert "is creating after" in load.jobs.failures[0].detail
