"""The cause of a failed start, out of what the service logged."""

import time

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._host.system import logs

CAUSE = "ModuleNotFoundError: No module named 'rados'"
FRAMES = [line for number in range(60) for line in (f'  File "/x/{number}.py", line 1, in f', "    g()", "    ^^^")]
TRACEBACK = ["Traceback (most recent call last):", *FRAMES, CAUSE]
CHATTER = [f"2027-01-04 03:00:00.100 7 INFO cinder.rpc [-] Step {'x' * number}" for number in range(40)]
SYSTEMD = ["u.service: Main process exited, code=exited, status=1/FAILURE", "Stopped u.service.", "Started u.service."]


def oslo(lines, pid=7):
    head = f"2027-01-04 03:00:0{pid % 10}.123 {pid}"
    first = f"{head} CRITICAL cinder [None req-1a - - - - - -] Unhandled error"
    return [first, *(f"{head} ERROR cinder {line}" for line in (*lines, ""))]


@pytest.mark.parametrize(
    "lines",
    [
        [*CHATTER, *TRACEBACK, *SYSTEMD],
        [*CHATTER, *oslo(TRACEBACK), *CHATTER],
        [line for pid in range(30) for line in (*oslo(TRACEBACK, pid), *SYSTEMD, f"Restart counter is at {pid}.")],
        [*oslo(TRACEBACK), *(f"2027-01-04 03:00:00.1 7 ERROR cinder.service [-] Down {'!' * n}" for n in range(50))],
        [*(f"2027-01-04 03:00:00.123456 {line}" for line in TRACEBACK), *CHATTER],
        [*(f"[Mon Jan 04 03:00:00.1 2027] [wsgi:error] [pid 7:tid 8] {line}" for line in TRACEBACK), *CHATTER],
        [*TRACEBACK, "", "During handling of the above exception:", "", *TRACEBACK[:-1], "cinder.Failed: x", *CHATTER],
    ],
    ids=["plain", "oslo", "restart loop", "consequences", "ubuntu's apache", "apache", "chained"],
)
def test_the_cause_shows_once_among_a_few_lines(lines):
    shown = logs.essentials("\n".join(lines))
    assert shown.count(CAUSE) == 1
    assert "File" not in shown and len(shown.splitlines()) <= 16


def test_the_last_lines_show_where_nothing_looks_like_an_error():
    shown = logs.essentials("\n".join([*CHATTER, "no such driver", *SYSTEMD]))
    assert "no such driver" in shown and "Step x\n" not in shown


def test_a_long_line_keeps_its_end_and_no_secret():
    shown = logs.essentials(f"OSError: {'x' * 900} mysql://cinder:hunter2@db refused")
    assert shown.endswith("mysql://***@db refused") and len(shown) < 600


@pytest.mark.parametrize("rotated", [False, True])
def test_a_file_is_read_from_where_it_stood(tmp_path, monkeypatch, rotated):
    monkeypatch.setattr(logs.units, "journal", lambda *_: SYSTEMD[0])
    old, new = tmp_path / "old.log", tmp_path / "new.log"
    old.write_text("ValueError: yesterday's\n" * 9)
    log = logs.Log("u", 0, [old, new, tmp_path / "absent.log"])
    with old.open("w" if rotated else "a") as stream:
        stream.write(CAUSE)
    new.write_text("KeyError: 1")
    assert log.cause() == f"journalctl -u u:\n  {SYSTEMD[0]}\n{old}:\n  {CAUSE}\n{new}:\n  KeyError: 1"


def test_a_file_is_read_from_a_moment_in_the_past(tmp_path, monkeypatch):
    monkeypatch.setattr(logs.units, "journal", lambda *_: "")
    file, now = tmp_path / "cinder-volume.log", time.time()
    stamps = [time.strftime("%Y-%m-%d %H:%M:%S.000 7", time.localtime(now - ago)) for ago in (900, 5)]
    file.write_text(f"{stamps[0]} ERROR cinder [-] Old news\n{stamps[1]} ERROR cinder [-] The cause\n")
    cause = logs.Log("unit", now - 60, [file], in_the_past=True).cause()
    assert "The cause" in cause and "Old news" not in cause
    assert "wrote nothing" in logs.Log("unit", now + 60, [file], in_the_past=True).cause()
