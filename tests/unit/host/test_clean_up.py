"""The link that makes a backup service pass over its clean-up, with a process that stands for the service."""

import socket
import subprocess
import time

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._host.restart import clean_up


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def service():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as process:
        yield process


def starting(service):
    """There is no process at first."""
    pids = iter([0])
    return lambda: next(pids, service.pid)


def test_it_outlives_its_task_and_then_ends_by_itself(service, tmp_path):
    lock = tmp_path / f"cinder-cleanup_incomplete_backups_{service.pid}"
    lock.touch()
    clean_up.Skip(str(tmp_path), starting(service), 3)._socket.shutdown(socket.SHUT_RDWR)
    until(lock.is_dir)
    target = lock.readlink()
    until(lambda: not lock.is_symlink() and not target.exists())


def test_after_a_power_cut_the_link_works_as_a_lock_file(service, tmp_path):
    lock = tmp_path / f"cinder-cleanup_incomplete_backups_{service.pid}"
    skip = clean_up.Skip(str(tmp_path), starting(service), 60)
    until(lock.is_dir)
    lock.readlink().rmdir()
    lock.open("a").close()
    lock.readlink().unlink()
    assert skip.end()


def test_the_old_process_is_left_alone_and_a_missing_directory_is_reported(service, tmp_path):
    skips = [
        clean_up.Skip(str(tmp_path), lambda: service.pid, 60),
        clean_up.Skip(str(tmp_path / "missing"), starting(service), 60),
    ]
    time.sleep(0.5)
    assert not list(tmp_path.iterdir())
    assert [skip.end() for skip in skips] == [False, False]
