"""The helper's code, in Cinder's Python, against a throw-away MariaDB with Cinder's schema and a real RabbitMQ."""

import subprocess
import sys
from pathlib import Path

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._inside.helper import Helper
from fleet import Fleet
from haproxy import site
from harness.mariadb import mariadb
from rabbitmq import rabbitmq


@pytest.fixture(scope="session")
def broker():
    with rabbitmq(Path(__file__).parents[2] / ".venv/rabbitmq") as running:
        yield running


@pytest.fixture(scope="session")
def config_args(tmp_path_factory, broker):
    file = tmp_path_factory.mktemp("etc") / "cinder.conf"
    with mariadb() as url:
        file.write_text(f"[DEFAULT]\ntransport_url = {broker.url}\nuse_stderr = true\n[database]\nconnection = {url}\n")
        manage = Path(sys.executable).with_name("cinder-manage")
        subprocess.run([manage, "--config-file", file, "db", "sync"], check=True)
        broker.wait()
        yield ["--config-file", str(file)]


@pytest.fixture(scope="session")
def lasting_helper(config_args):
    return Helper("volume", config_args)


@pytest.fixture
def helper(lasting_helper):
    yield lasting_helper
    lasting_helper.close()
    tables = ("workers", "backups", "snapshots", "volumes", "`groups`", "services")
    statements = ["DROP TABLE IF EXISTS rollout_cinder_marks", *(f"DELETE FROM {table}" for table in tables)]
    lasting_helper._database.transact([(statement, {}) for statement in statements])


@pytest.fixture
def insert(helper):
    def insert(table, **values):
        values = {"deleted": 0, **values}
        columns, places = ", ".join(f"`{name}`" for name in values), ", ".join(f":{name}" for name in values)
        statement = f"INSERT INTO `{table}` ({columns}) VALUES ({places})"
        lenient = "SET STATEMENT foreign_key_checks = 0, sql_mode = '' FOR "
        helper._database.transact([(lenient + statement, values)])

    return insert


@pytest.fixture
def fleet(helper, insert, monkeypatch):
    assert helper._bus
    monkeypatch.setattr("oslo_messaging._drivers.amqpdriver.ACK_REQUEUE_EVERY_SECONDS_MAX", 0.1)
    fleet = Fleet(insert)
    yield fleet
    for service in fleet.services:
        service.stop()
        for server in service.servers:
            server.wait()


@pytest.fixture
def balancer(request, monkeypatch):
    with site(Path(__file__).parents[2] / ".venv/haproxy", monkeypatch, **getattr(request, "param", {})) as running:
        yield running
