import os

import pytest
from harness.cloud import CONF, Cloud


@pytest.fixture(scope="session")
def one_cloud(tmp_path_factory):
    return Cloud(tmp_path_factory.mktemp("cloud"), os.environ.get("ADDON_TEST_DATABASE"))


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
