"""Real threads against a real MariaDB: one winner each time, no stuck row, no leaked quota."""

import collections
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from cinder_backup_status import online

ROUNDS = 125
COPYING = "continue_backup"


class Race:
    """Starts two sides together, and learns the head start at which either may win."""

    def __init__(self):
        self.lead, self.jitter, self.outcomes = 0.0, random.Random(1), collections.Counter()

    def run(self, first, second):
        lead = self.lead + self.jitter.uniform(-0.004, 0.004)

        def after(delay, side):
            time.sleep(max(0, delay))
            return side()

        with ThreadPoolExecutor(2) as pool:
            futures = [pool.submit(after, -lead, first), pool.submit(after, lead, second)]
            return [future.result() for future in futures]

    def record(self, first_won):
        self.outcomes["first" if first_won else "second"] += 1
        self.lead += -0.004 if first_won else 0.004


@pytest.fixture(autouse=True)
def slow_reads(one_cloud):
    """Widens the gap between reading a volume and writing it, as a network would."""
    from cinder_backup_status import model

    def pause(_connection, _cursor, statement, *_):
        if statement.startswith("SELECT volumes.status"):
            time.sleep(0.02)

    sa.event.listen(model.engine(), "after_cursor_execute", pause)
    yield
    sa.event.remove(model.engine(), "after_cursor_execute", pause)


@pytest.fixture
def race(cloud, request):
    assert cloud.engine.name == "mysql", "run this with --mariadb"
    race = Race()
    yield race
    print(request.node.name, dict(race.outcomes))
    assert len(race.outcomes) == 2, "one side always won, so nothing raced"
    assert cloud.bus.errors == []
    assert cloud.quota("backups") == (len(cloud.call("GET", "/backups")["backups"]), 0)
    assert cloud.quota("gigabytes") == (sum(v["size"] for v in cloud.call("GET", "/volumes/detail")["volumes"]), 0)
    assert cloud.sql("SELECT id FROM backups WHERE status != 'available' AND NOT deleted") == []
    status = cloud.command("status")
    assert (status["rows_to_split"], status["split_rows"]) == (0, 0)


def one_winner(race, first, second):
    codes = [response.status_int for response in race.run(first, second)]
    assert sorted(codes) == [202, 400]
    race.record(codes[0] == 202)
    return codes[0] == 202


def set_gate(cloud, is_open):
    cloud.sql("UPDATE backup_status_gate SET is_open = :is_open", is_open=is_open)


def test_backup_against_backup(cloud, race):
    volumes = [cloud.volume(), cloud.volume(attached=True)]
    for turn in range(ROUNDS):
        set_gate(cloud, turn % 4 > 1)
        volume = volumes[turn % 2]
        one_winner(race, *[lambda volume=volume: cloud.try_backup(volume)] * 2)
        cloud.bus.run()


def test_backup_against_restore(cloud, race):
    volume = cloud.volume()
    backup = cloud.start_backup(volume)
    for turn in range(ROUNDS):
        set_gate(cloud, turn % 2)
        won = one_winner(race, lambda: cloud.try_backup(volume), lambda: cloud.try_restore(backup, volume))
        assert cloud.state(volume) == ("available", "backing-up" if won else "restoring-backup")
        cloud.bus.run()


def test_backup_against_delete(cloud, race):
    volume = cloud.volume()
    for turn in range(ROUNDS):
        set_gate(cloud, turn % 2)
        won = one_winner(
            race, lambda v=volume: cloud.try_backup(v), lambda v=volume: cloud.request("DELETE", f"/volumes/{v}")
        )
        assert cloud.state(volume) == (("available", "backing-up") if won else ("deleting", None))
        cloud.bus.run()
        volume = volume if won else cloud.volume()


def test_backup_against_migration(cloud, race):
    volume = cloud.volume(attached=True)
    cloud.sql("UPDATE services SET disabled = FALSE WHERE host = 'two@files'")
    for _ in range(ROUNDS):
        destination = {"host": "two@files#files"}
        if not one_winner(
            race, lambda: cloud.try_backup(volume), lambda d=destination: cloud.action(volume, "os-migrate_volume", d)
        ):
            cloud.bus.take("migrate_volume")
            cloud.store(volume, migration_status=None)
        cloud.bus.run()
    cloud.sql("UPDATE services SET disabled = TRUE WHERE host = 'two@files'")


def ending(cloud, volume):
    """Runs a backup up to its last step, and returns that step."""
    cloud.start_backup(volume, until=COPYING)
    step = cloud.bus.take(COPYING)
    return lambda: cloud.bus.deliver(step)


def test_a_jobs_end_against_attach(cloud, race):
    """The backup reads the volume itself, so the attachment must not come first."""
    volume = cloud.volume()
    for _ in range(ROUNDS):
        _, response = race.run(ending(cloud, volume), lambda: cloud.try_attach(volume))
        assert response.status_int in (200, 400)
        race.record(attached := response.status_int == 200)
        assert cloud.stored(volume) == ("in-use" if attached else "available", None)
        if attached:
            cloud.try_detach(volume)


def test_a_claim_against_the_delete_of_an_attachment(cloud, race, driver_holds):
    """Whichever comes first, the backup has its lock, and the volume ends available."""
    driver_holds(before_copy="volume")
    volume = cloud.volume()

    def back_up():
        return cloud.try_backup(volume), cloud.stored(volume, "attach_status") == ("attached",)

    for _ in range(ROUNDS):
        cloud.attach(volume)
        (backup, attached), detach = race.run(back_up, lambda: cloud.try_detach(volume))
        assert (backup.status_int in (202, 400), detach.status_int) == (True, 200)
        race.record(backup.status_int == 202 and attached)
        assert cloud.stored(volume) == (("backing-up",) * 2 if backup.status_int == 202 else ("available", None))
        cloud.bus.run()
        assert cloud.stored(volume) == ("available", None)


def test_keeping_a_claim_locks_no_other_volume(cloud):
    from cinder_backup_status import writes

    volume, other = cloud.volume(), cloud.volume()
    attachment = cloud.reserve(volume)
    for query, key in ((writes.BY_VOLUME, volume), (writes.BY_ATTACHMENT, attachment)):
        with cloud.engine.begin() as connection:
            connection.execute(query, {"key": key})
            assert cloud.sql("SELECT id FROM volumes WHERE id = :id FOR UPDATE NOWAIT", id=other) == [(other,)]


def test_a_jobs_end_against_extend(cloud, race):
    """Both must succeed, and neither may undo the other's write."""
    volume = cloud.volume(attached=True)

    def extend():
        assert cloud.try_extend(volume).status_int == 202
        return cloud.stored(volume)[1] is None

    for turn in range(ROUNDS):
        race.record(race.run(ending(cloud, volume), extend)[1])
        assert cloud.stored(volume) == ("extending", None)
        cloud.bus.run()
        assert cloud.stored(volume, "status, size") == ("in-use", turn + 2)


def test_a_jobs_end_against_the_online_migration(cloud, race):
    volumes = {cloud.volume(): "available", cloud.volume(attached=True): "in-use"}
    for turn in range(ROUNDS):
        volume = list(volumes)[turn % 2]
        set_gate(cloud, False)
        end = ending(cloud, volume)
        set_gate(cloud, True)
        _, done = race.run(end, lambda: online.migrate(cloud.engine, [], online.Pace()))
        race.record(done == 0)
        assert cloud.stored(volume) == (volumes[volume], None)
        cloud.bus.run()


def test_the_migration_locks_no_row_while_it_waits_for_another(cloud):
    volumes = sorted(cloud.volume() for _ in range(3))
    for volume in volumes:
        cloud.store(volume, status="error_restoring")
    set_gate(cloud, True)
    lock = sa.text("SELECT id FROM volumes WHERE id = :id FOR UPDATE NOWAIT")
    waiting = "SELECT 1 FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'"
    with ThreadPoolExecutor(1) as pool:
        with cloud.engine.begin() as slow:
            slow.execute(lock, {"id": volumes[1]})
            migration = pool.submit(online.migrate, cloud.engine, [], online.Pace())
            while not cloud.sql(waiting):
                assert not migration.done(), migration.result()
                time.sleep(0.2)  # the server refreshes that table only when it is left alone
            cloud.sql(lock.text, id=volumes[0])
        assert migration.result() == 3
    assert {cloud.stored(volume) for volume in volumes} == {("error_restoring", "error_restoring")}


def test_a_job_against_the_gate(cloud, race):
    """The gate shuts, and rows are folded, as a backup is claimed and again as it ends."""
    volume = cloud.volume(attached=True)

    def shut():
        set_gate(cloud, False)
        split = cloud.stored(volume)[1] is not None
        online.fold(cloud.engine, online.Pace())
        return split

    for _ in range(ROUNDS):
        set_gate(cloud, True)
        response, split_when_shut = race.run(lambda: cloud.try_backup(volume), shut)
        race.record(split_when_shut)
        assert response.status_int == 202
        assert split_when_shut or cloud.stored(volume) == ("backing-up", None)
        race.run(cloud.bus.run, shut)
        assert cloud.stored(volume) == ("in-use", None)


def test_twelve_backups_at_once(either_cloud):
    cloud = either_cloud
    volume = cloud.volume()
    with ThreadPoolExecutor(12) as pool:
        for turn in range(5):
            codes = [response.status_int for response in pool.map(cloud.try_backup, [volume] * 12)]
            assert (sorted(codes), cloud.quota("backups")) == ([202] + [400] * 11, (turn + 1, 0))
            cloud.bus.run()
