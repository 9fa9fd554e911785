"""Seeded random walks through the API and the jobs' steps, against a model that knows nothing of rows or forms."""

import random
from dataclasses import dataclass
from unittest import mock

import pytest
from harness.cloud import OLD

STEPS = 60


@dataclass
class Model:
    attached: bool = False
    backup_status: str = None
    job: str = None  # "queued", "copying" or "restoring"
    from_copy: bool = False
    touched: bool = False

    def allows(self, what):
        if self.backup_status in (None, "error_backing-up"):
            return True
        if self.backup_status != "backing-up" or not self.from_copy:
            return False
        return what == "attach" or (what == "extend" and self.job == "copying")

    @property
    def status(self):
        return "in-use" if self.attached else "available"

    @property
    def old_status(self):
        shown = self.backup_status not in (None, "error_backing-up") and not self.touched
        return self.backup_status if shown else self.status


class Walk:
    def __init__(self, cloud):
        self.cloud, self.model, self.volume = cloud, Model(), cloud.volume()
        self.spare = cloud.start_backup(self.volume)
        self.next_step = None

    def expect(self, response, allowed):
        assert (response.status_int < 300) == allowed, response.text
        assert response.status_int < 500
        return allowed

    def change(self, response, allowed):
        if self.expect(response, allowed):
            self.model.touched = self.model.backup_status == "backing-up"
        return allowed

    def attach(self):
        allowed = self.model.allows("attach") and not self.model.attached
        self.model.attached |= self.change(self.cloud.try_attach(self.volume), allowed)

    def detach(self):
        if self.model.attached and self.change(self.cloud.try_detach(self.volume), self.model.allows("attach")):
            self.model.attached = False

    def live_migrate(self):
        if self.model.attached:
            self.change(self.cloud.try_live_migrate(self.volume), self.model.allows("attach"))

    def extend(self):
        self.change(self.cloud.try_extend(self.volume), self.model.allows("extend"))
        self.cloud.bus.run()

    def snapshot(self):
        response = self.cloud.request("POST", "/snapshots", {"snapshot": {"volume_id": self.volume}})
        self.expect(response, self.model.allows("other"))
        self.cloud.bus.run()

    def backup(self):
        if self.expect(self.cloud.try_backup(self.volume), self.model.allows("other")):
            self.model = Model(self.model.attached, "backing-up", "queued", from_copy=self.model.attached)
            self.next_step = self.cloud.bus.take("create_backup")

    def restore(self):
        allowed = self.model.allows("other") and not self.model.attached
        if self.expect(self.cloud.try_restore(self.spare, self.volume), allowed):
            self.model = Model(False, "restoring-backup", "restoring")
            self.next_step = self.cloud.bus.take("restore_backup")

    def advance(self, failure=None):
        if self.model.job == "queued":
            self.cloud.bus.cast(self.next_step)
            self.cloud.bus.run(until="continue_backup")
            self.model.job, self.next_step = "copying", self.cloud.bus.take("continue_backup")
        elif self.model.job:
            self.cloud.bus.cast(self.next_step)
            self.cloud.bus.run()
            self.model = Model(self.model.attached, failure)

    def fail(self):
        error = mock.Mock(side_effect=OSError)
        with mock.patch.multiple(self.cloud.backup_manager.service, backup=error, restore=error):
            self.advance("error_restoring" if self.model.job == "restoring" else "error_backing-up")

    def reset(self):
        if not self.model.job:
            self.cloud.action(self.volume, "os-reset_status", {"status": self.model.status}, version=OLD)
            self.model = Model(self.model.attached)

    def migrate(self):
        assert self.cloud.command("migrate")["done"] == 0


EVENTS = "attach attach detach live_migrate extend snapshot backup backup restore advance advance fail reset migrate"


@pytest.mark.parametrize("seed", range(5))
def test_the_cloud_follows_the_model(cloud, seed):
    walk, history = Walk(cloud), []
    for event in random.Random(seed).choices(EVENTS.split(), k=STEPS):
        history.append(event)
        getattr(walk, event)()
        assert cloud.state(walk.volume) == (walk.model.status, walk.model.backup_status), history
        assert cloud.old_status(walk.volume) == walk.model.old_status, history
    assert cloud.quota("backups")[1] == cloud.quota("gigabytes")[1] == 0
