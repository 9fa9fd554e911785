import contextlib

import pytest
from harness.cloud import CONF, Cloud


def pytest_addoption(parser):
    parser.addoption("--mariadb", action="store_true", help="start a MariaDB for the cloud, instead of using SQLite")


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
