"""An episode: a new volume, a job on it that is held open, some operations meanwhile, and the job's end."""

import itertools
import random
from typing import NamedTuple
from unittest import mock

from harness.cloud import OLD, SERVICE_TOKEN

from differential.operations import GROUPS, OPERATIONS, Client

# A state, the volume that it starts from, and the job's step that is held back.
STATES = {
    "before the copy": ("in-use", "get_backup_device"),
    "before a cautious driver's copy": ("in-use", "get_backup_device"),
    "copy taken": ("in-use", "continue_backup"),
    "reading the volume": ("available", "continue_backup"),
    "reading a volume with a leftover attachment": ("leftover", "continue_backup"),
    "restoring": ("available", "restore_backup"),
    "after a failed backup": ("in-use", None),
    "after a failed restore": ("available", None),
}
# Where Nova has made some of its calls, and the volume reads in-use, so that a backup can begin.
GAPS = (("live_migrate", 2), ("shelve", 1), ("resize", 1), ("rebuild", 1), ("rebuild", 2), ("csi_unpublish", 1))


class Episode(NamedTuple):
    state: str
    operations: list
    gate: str = "open"
    begins_after: int = 0  # calls of the first operation

    @property
    def hold_before_copy(self):
        return "volume" if "cautious" in self.state else "size"


class Result(NamedTuple):
    calls: list  # for each operation, whether each of its calls was accepted
    end: dict
    statuses: list = ()  # what Nova read after each operation
    backup: str = None


def every_state_and_operation():
    gaps = itertools.product(list(STATES)[:3], GAPS)
    return [
        *(Episode(state, [name]) for state, name in itertools.product(STATES, OPERATIONS)),
        *(Episode(state, [name], "shut") for state in ("copy taken", "reading the volume") for name in OPERATIONS),
        *(Episode(state, [name], begins_after=calls) for state, (name, calls) in gaps),
    ]


def seeded(seed):
    chance = random.Random(seed)
    # Half of them begin where the add-on differs most from stock.
    state = chance.choice(list(STATES)[: chance.choice([3, None])])
    names, gate = chance.choices(list(OPERATIONS), k=4), chance.choice(["open", "open", "open", "shut"])
    if STATES[state][1] and STATES[state][0] == "in-use" and chance.random() < 0.3:
        first, calls = chance.choice(GAPS)
        return Episode(state, [first, *names[1:]], gate, calls)
    return Episode(state, names, gate)


class Play:
    def __init__(self, cloud, episode):
        cloud.clear(episode.gate)
        self.cloud, self.episode = cloud, episode
        self.held = self.backup = None
        client = self.client = Client(cloud, cloud.volume())
        start, names = STATES[episode.state][0], set(episode.operations)
        if "restor" in episode.state or "restore" in names:
            client.spare_backup = cloud.start_backup(client.volume)
        if "delete_snapshot" in names:
            client.snapshot = cloud.snapshot(client.volume)
        if names & {each.__name__ for each in GROUPS}:
            client.group = cloud.group(client.volume)
        if start == "in-use":
            cloud.attach(client.volume, client.server)
        elif start == "leftover":
            cloud.reserve(client.volume)
            cloud.action(client.volume, "os-reset_status", {"status": "available"}, version=OLD)

    def with_the_job(self):
        calls, statuses = [], []
        if not self.episode.begins_after:
            self.begin_job()
        for name in self.episode.operations:
            calls.append(self.operate(name, begin_after=0 if calls else self.episode.begins_after))
            statuses.append(self.client.read(headers=SERVICE_TOKEN).get("status"))
        if self.held:
            self.cloud.bus.cast(self.held)
        self.cloud.bus.run()
        return Result(calls, self.end(), statuses, self.backup and self.cloud.backup(self.backup)["status"])

    def without_a_job(self, operations):
        return Result([self.operate(name) for name in operations], self.end())

    def begin_job(self):
        cloud, volume, step = self.cloud, self.client.volume, STATES[self.episode.state][1]
        failure = mock.Mock(side_effect=OSError)
        with mock.patch.multiple(cloud.backup_manager.service, backup=failure, restore=failure):
            if "restor" in self.episode.state:
                assert cloud.try_restore(self.client.spare_backup, volume).status_int == 202
                cloud.bus.run(until=step)
            else:
                self.backup = cloud.start_backup(volume, until=step)
        self.held = step and cloud.bus.take(step)

    def operate(self, name, begin_after=0):
        calls = []
        for accepted in OPERATIONS[name](self.client):
            calls.append(bool(accepted))
            self.cloud.bus.run()
            if not accepted:
                break
            if len(calls) == begin_after:
                self.begin_job()
        return calls

    def end(self):
        """All that users are left with, but the backups and their temporary copies."""

        def rows(query):
            return sorted(" ".join(map(str, row)) for row in self.cloud.sql(query, project=self.cloud.project))

        mine = "project_id = :project AND NOT deleted"
        volume = self.client.read()
        return {
            "volume": volume and [volume["status"], volume["size"], bool(volume["group_id"])],
            "volumes": rows(f"SELECT size FROM volumes WHERE {mine} AND use_quota"),
            "attachments": rows(
                "SELECT attach_status FROM volume_attachment WHERE NOT deleted "
                f"AND volume_id IN (SELECT id FROM volumes WHERE {mine})"
            ),
            "snapshots": rows(f"SELECT status FROM snapshots WHERE {mine} AND use_quota"),
            "groups": rows(f"SELECT status FROM `groups` WHERE {mine}"),
            "running": rows(f"SELECT status FROM backups WHERE {mine} AND status NOT IN ('available', 'error')"),
            "copies": rows(f"SELECT status FROM volumes WHERE {mine} AND NOT use_quota"),
            "reserved": rows(f"SELECT resource FROM quota_usages WHERE {mine} AND reserved != 0"),
        }
