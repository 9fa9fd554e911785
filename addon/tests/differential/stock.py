"""Stock Cinder, in a process of its own that never imports the add-on's hooks."""

import contextlib
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

from harness.cloud import Cloud

from differential.episodes import Play

CLOUDS = []


def _start(home):
    CLOUDS.append(Cloud(home, stock=True))
    assert "cinder_backup_status.hooks" not in sys.modules


def with_the_job(episode):
    return Play(CLOUDS[0], episode).with_the_job()


def without_a_job(episode, operations):
    return Play(CLOUDS[0], episode).without_a_job(operations)


@contextlib.contextmanager
def process(home):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start, (home,)) as pool:
        yield pool
