"""The ALTER on a real MariaDB."""

import threading

import pytest
import sqlalchemy as sa
from cinder.db import migration
from harness.mariadb import mariadb

from cinder_backup_status import Error, schema
from cinder_backup_status.migrations import ddl


@pytest.fixture
def engine(one_cloud):
    with mariadb() as url:
        engine = sa.create_engine(url)
        migration.db_sync(engine=engine)
        yield engine


def dump(engine):
    with engine.connect() as connection:
        tables = connection.exec_driver_sql("SHOW TABLES").scalars().all()
        return [connection.exec_driver_sql(f"SHOW CREATE TABLE `{table}`").one() for table in tables]


def test_drop_leaves_exactly_the_stock_schema(engine):
    stock = dump(engine)
    assert (schema.sync(engine), schema.sync(engine)) == (True, False)
    assert dump(engine) != stock
    assert (schema.drop(engine), schema.drop(engine)) == (True, False)
    assert dump(engine) == stock


def test_the_alter_gives_way_to_a_long_transaction(engine, monkeypatch):
    with engine.connect() as long_transaction:
        long_transaction.exec_driver_sql("SELECT * FROM volumes")
        with monkeypatch.context() as patch, pytest.raises(Error, match="A transaction has held"):
            patch.setattr(ddl, "PATIENCE_SECONDS", 1)
            schema.sync(engine)

        sync = threading.Thread(target=schema.sync, args=[engine])
        sync.start()
        for _ in range(5):
            sync.join(0.4)
            with engine.begin() as writer:  # would time out behind an ALTER that waited
                writer.exec_driver_sql("SET SESSION lock_wait_timeout = 20")
                writer.exec_driver_sql("UPDATE volumes SET size = 1")
        assert sync.is_alive()
    sync.join()
    with engine.connect() as connection:
        assert schema.state(connection) == "current"


def test_a_table_that_would_be_rebuilt_is_refused(engine):
    with engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE volumes ROW_FORMAT=COMPRESSED")
    with pytest.raises(Error, match="instantly"):
        schema.sync(engine)
