"""What the modules do when the cloud changes under them, or ignores them."""

import ast
from datetime import datetime, timezone
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._api import repair as repair_module
from ansible_collections.rollout.cinder.plugins.module_utils._api.client import Cinder
from ansible_collections.rollout.cinder.plugins.module_utils._api.connection import Answer
from ansible_collections.rollout.cinder.plugins.module_utils._api.errors import InvalidInput, NotFound, Unavailable
from ansible_collections.rollout.cinder.plugins.module_utils._api.query import Selection, find_volumes
from ansible_collections.rollout.cinder.plugins.module_utils._api.set_rules import Goal
from ansible_collections.rollout.cinder.plugins.module_utils._api.setting import set_backup_status

LONG_AGO, LATER = "2020-01-01T00:00:00.000000", "2021-01-01T00:00:00.000000"
NOW = datetime(2021, 1, 1, 0, 10, tzinfo=timezone.utc)


def volume(number, status="backing-up"):
    volume_id = f"abcdef00-0000-0000-0000-{number:012}"
    return {"id": volume_id, "name": None, "status": status, "attachments": [], "size": 1, "updated_at": LONG_AGO}


def matches(row, key, value):
    if key.endswith("~"):
        return bool(row.get(key[:-1])) and value.strip("_") in row[key[:-1]]
    if isinstance(value, str) and value.startswith("["):
        return row[key] in ast.literal_eval(value)
    return row.get(key) == value


class StockCloud:
    """Filters listings, and records writes without carrying them out."""

    def __init__(self, volumes, backups=(), services=()):
        self.rows = {"volumes": volumes, "backups": backups, "snapshots": [], "attachments": []}
        self.services, self.requests, self.writes = services, [], []
        self.before_request = lambda path: None
        self.cinder = Cinder(self, addon=False, admin=True)

    def now(self):
        return NOW

    def request(self, method, path, json=None, params=None, **options):
        self.before_request(path)
        self.requests.append(path)
        collection, _, rest = path.partition("/")
        if method == "POST":
            self.writes.append((collection, json))
            return Answer(202, None, False)
        if path == "os-services":
            return Answer(200, {"services": self.services}, False)
        if rest not in ("", "detail"):
            return Answer(
                200, {collection[:-1]: next(row for row in self.rows[collection] if row["id"] == rest)}, False
            )
        filters = {k: v for k, v in params.items() if k not in ("all_tenants", "sort", "limit", "marker", "offset")}
        rows = [row for row in self.rows[collection] if all(matches(row, *item) for item in filters.items())]
        return Answer(200, {collection: rows}, False)


@pytest.fixture
def repair(monkeypatch):
    def run(cloud, meanwhile=lambda: None, **options):
        clock = iter(range(0, 1000, 10))
        fake_time = SimpleNamespace(sleep=lambda seconds: meanwhile(), monotonic=lambda: next(clock))
        monkeypatch.setattr(repair_module, "time", fake_time)
        return repair_module.repair(cloud.cinder, repair_module.Request(**options), dry_run=False)

    return run


@pytest.fixture
def lost_host():
    service = {"host": "a", "state": "down", "updated_at": LONG_AGO, "status": "enabled", "zone": "nova"}
    alive = {**service, "host": "b", "state": "up", "updated_at": "2025-01-01T00:00:00"}
    backup = {"id": "b1", "name": None, "status": "creating", "created_at": LONG_AGO, "volume_id": volume(1)["id"]}
    backup.update(snapshot_id=None, availability_zone="nova", container="c", host="a", service="posix")
    return StockCloud([volume(1)], [backup], [service, alive])


def test_a_reset_sends_the_status_alone(repair):
    cloud = StockCloud([volume(1)])
    assert repair(cloud, abandon_volumes=[volume(1)["id"].upper()])["findings"][0]["applied"]
    assert cloud.writes == [("volumes", {"os-reset_status": {"status": "available"}})]


def test_a_volume_that_changes_between_the_two_looks_is_left(repair):
    cloud = StockCloud([volume(1, "error_backing-up")])
    assert not repair(cloud, lambda: cloud.rows["volumes"][0].update(updated_at=LATER))["changed"]
    assert cloud.writes == []


def test_a_host_that_reports_again_keeps_its_job(repair, lost_host):
    assert repair(lost_host, lambda: lost_host.services[0].update(state="up"), abandon_hosts=["a"])["changed"] is False
    assert lost_host.writes == []


def test_a_reset_that_is_accepted_but_ignored_fails_the_task(repair, lost_host):
    result = repair(lost_host, abandon_hosts=[" A "])
    assert [(found["resource"], found["applied"]) for found in result["findings"]] == [
        ("volume", True),
        ("backup", False),
    ]
    assert result["failed"]
    assert "had not carried it out" in result["msg"]


def test_healthy_volumes_cost_no_request(repair):
    small, large = (StockCloud([volume(number, "available") for number in range(size)]) for size in (1, 3000))
    assert repair(small)["findings"] == repair(large)["findings"] == []
    assert len(small.requests) == len(large.requests)


def clear(cloud):
    return set_backup_status(cloud.cinder, [row["id"] for row in cloud.rows["volumes"]], Goal(None), dry_run=False)


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda cloud: None, "host_silent"),
        (lambda cloud: cloud.services.pop(0), "host_removed"),
        (lambda cloud: cloud.rows["backups"][0].update(status="error"), "job_unknown"),
        (lambda cloud: cloud.rows["backups"].clear(), "job_unknown"),
        (lambda cloud: cloud.rows["backups"][0].update(host="b", volume_id=volume(1)["id"].upper()), "long_running"),
    ],
)
def test_a_job_that_may_be_running_keeps_its_volume(repair, lost_host, spoil, code):
    spoil(lost_host)
    (finding,) = repair(lost_host)["findings"]
    assert finding["code"] == code
    assert finding["command"].startswith("ansible-playbook rollout.cinder.repair -e rollout_repair_abandon")
    assert clear(lost_host)["failed"]
    assert lost_host.writes == []


def test_a_removed_host_can_be_named(repair, lost_host):
    del lost_host.services[0]
    assert [found["code"] for found in repair(lost_host, abandon_hosts=["a"])["findings"]] == [
        "orphaned",
        "dead_backup",
    ]


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ({"abandon_hosts": ["b"]}, "on b reads up"),
        ({"abandon_hosts": ["a.example.com"]}, "services are on: a, b"),
        ({"abandon_hosts": [""]}, "services are on: a, b"),
        ({"abandon_volumes": [volume(1)["id"]]}, "Backup b1 has a backup in flight"),
        ({"abandon_volumes": [volume(2)["id"]]}, "Correct `abandon_volumes`"),
        ({"abandon": [volume(1)["id"]]}, "No backup has the id"),
    ],
)
def test_a_word_that_the_cloud_contradicts_is_refused(repair, lost_host, word, message):
    with pytest.raises(InvalidInput, match=message):
        repair(lost_host, **word)
    assert lost_host.writes == []


@pytest.mark.parametrize(
    ("reason", "code"), [("incomplete backup reset on manager restart", "orphaned"), (None, "job_unknown")]
)
def test_only_a_services_own_record_proves_that_a_failed_backup_has_ended(repair, lost_host, reason, code):
    lost_host.rows["volumes"][0].update(backup_status_owner="b1")
    lost_host.rows["backups"][0].update(status="error", fail_reason=reason)
    assert [found["code"] for found in repair(lost_host)["findings"]] == [code]


def test_ages_go_by_the_clouds_clock():
    cloud = StockCloud([{**volume(1, "error_restoring"), "updated_at": LATER}])

    def ages(older_than):
        selection = Selection(volumes=[volume(1)["id"]], older_than=older_than)
        return [row["backup_status_age"] for row in find_volumes(cloud.cinder, selection)["volumes"]]

    assert (ages(600), ages(3600)) == ([600], [])


def test_the_next_jobs_mark_is_not_taken_for_the_last_ones():
    cloud = StockCloud([volume(1, "error_backing-up")])
    cloud.before_request = lambda path: path == "attachments" and cloud.rows["volumes"][0].update(updated_at=LATER)
    assert "changed while the task ran" in clear(cloud)["volumes"][0]["msg"]
    assert cloud.writes == []


def test_an_outage_midway_leaves_a_result_for_each_volume():
    cloud = StockCloud([volume(number, "error_backing-up") for number in range(120)])

    def fail_after_a_batch(path):
        if len(cloud.writes) == 50:
            raise Unavailable("down", 503)

    cloud.before_request = fail_after_a_batch
    result = clear(cloud)
    assert [row["changed"] for row in result["volumes"]] == [True] * 50 + [False] * 70
    assert (result["changed"], result["failed"]) == (True, True)


@pytest.mark.parametrize("references", [[" "], ["x" * 256], [str(number) for number in range(100_001)]])
def test_unusable_references_are_refused_before_any_request(references):
    cloud = StockCloud([])
    with pytest.raises(InvalidInput):
        set_backup_status(cloud.cinder, references, Goal(None), dry_run=False)
    assert cloud.requests == []


def test_a_listing_is_whole_when_an_api_without_the_overview_answers_its_second_page():
    rows = [volume(number) for number in range(3)]

    def request(method, path, params, json=None):
        if path != "os-backup-status":
            return Answer(200, {"volumes": rows}, True)
        if params["marker"]:
            raise NotFound("no such path", 404)
        return Answer(200, {"volumes": rows[:1], "more": True}, True)

    api = SimpleNamespace(request=request, now=lambda: NOW)
    found = find_volumes(Cinder(api, addon=True, admin=True), Selection(all_projects=True))
    assert [row["id"] for row in found["volumes"]] == [row["id"] for row in rows]
