import contextlib
import functools
from unittest import mock

import pytest
from harness.cloud import CONF, Cloud


def pytest_addoption(parser):
    parser.addoption("--mariadb", action="store_true", help="start a MariaDB for the cloud, instead of using SQLite")
    parser.addoption("--episodes", type=int, default=30, help="how many seeded episodes to compare with stock Cinder")


@pytest.fixture(scope="session")
def one_cloud(request, tmp_path_factory):
    with contextlib.ExitStack() as stack:
        database = None
        if request.config.getoption("mariadb"):
            from harness.mariadb import mariadb

            database = stack.enter_context(mariadb())
        yield Cloud(tmp_path_factory.mktemp("cloud"), database)


@pytest.fixture
def cloud(one_cloud):
    one_cloud.clear(gate="open")
    return one_cloud


@pytest.fixture(params=["shut", "open"])
def either_cloud(request, one_cloud):
    one_cloud.clear(gate=request.param)
    return one_cloud


@pytest.fixture
def configure():
    changed = []

    def override(name, value, group=None):
        CONF.set_override(name, value, group)
        changed.append((name, group))

    yield override
    for name, group in changed:
        CONF.clear_override(name, group)


@pytest.fixture
def driver_holds(one_cloud):
    """Makes the add-on take the harness's driver for one with these holds."""
    from cinder_backup_status import drivers

    with contextlib.ExitStack() as stack:

        def assume(**holds):
            known = drivers.Driver(**{"before_copy": "size", "over_clone": "nothing", "over_snapshot": "size", **holds})
            stack.enter_context(mock.patch.object(drivers, "rules_for", return_value=known))
            one_cloud.heartbeat()

        yield assume
    one_cloud.heartbeat()


@pytest.fixture(scope="module")
def compare(one_cloud, tmp_path_factory):
    """Plays an episode here and on a stock Cinder, and returns the intended differences that it showed."""
    from differential import comparison, stock

    with stock.process(tmp_path_factory.mktemp("stock")) as pool:
        yield functools.partial(comparison.compare, one_cloud, pool)
