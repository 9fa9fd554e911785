"""The new API version, and what the old ones see."""

import logging

import pytest
import sqlalchemy as sa
from harness.cloud import NEW, OLD

HEADER = "OpenStack-API-Version"
MEMBER = "member,reader"
VALUES = ["backing-up", "error_backing-up", "restoring-backup", "error_restoring"]
FIELDS = {"backup_status", "backup_status_since", "backup_status_owner"}
SET, UNSET = "os-set_backup_status", "os-unset_backup_status"


def ids(cloud, query, **kwargs):
    return [volume["id"] for volume in cloud.call("GET", f"/volumes?{query}", **kwargs)["volumes"]]


@pytest.fixture
def policy_file(configure, tmp_path):
    from cinder import policy

    def use(rules):
        (tmp_path / "policy.yaml").write_text(rules)
        configure("policy_file", str(tmp_path / "policy.yaml"), "oslo_policy")
        policy.reset()

    yield use
    policy.reset()


@pytest.mark.parametrize(
    ("sent", "code", "answered"),
    [
        (NEW, 200, NEW),
        (OLD, 200, OLD),
        ("backup-status latest,volume 3.0", 200, "volume 3.0, backup-status 1.0"),
        ("volume 3.71, backup-status 1.1", 406, OLD),
        ("volume 3.71, backup-status one", 400, OLD),
        ("volume 3.71, backup-status", 400, OLD),
        ("backup-status 1.0", 400, None),
    ],
)
def test_version_header(cloud, sent, code, answered):
    response = cloud.request("GET", "/volumes", version=sent)
    assert (response.status_int, response.headers.get(HEADER)) == (code, answered)


def test_errors_repeat_the_token_and_the_extension_is_listed(cloud):
    missing = cloud.request("GET", "/volumes/absent")
    assert (missing.status_int, missing.headers[HEADER]) == (404, NEW)
    aliases = {each["alias"] for each in cloud.call("GET", "/extensions", version=OLD)["extensions"]}
    assert {"os-backup-status", "os-admin-actions"} <= aliases


def test_the_fields_in_each_view_for_either_form(either_cloud):
    cloud = either_cloud
    volume = cloud.volume(attached=True)
    assert {field: cloud.show(volume)[field] for field in FIELDS} == dict.fromkeys(FIELDS)
    backup = cloud.start_backup(volume, until="continue_backup")

    def views(version):
        yield cloud.show(volume, version=version, roles=MEMBER)
        yield cloud.call("PUT", f"/volumes/{volume}", {"volume": {"name": "n"}}, version=version)["volume"]
        yield cloud.call("GET", "/volumes/detail?name=n", version=version, roles=MEMBER)["volumes"][0]

    for new, old in zip(list(views(NEW)), list(views(OLD))):
        assert (new["status"], new["backup_status"], new["backup_status_owner"]) == ("in-use", "backing-up", backup)
        assert len(new["backup_status_since"]) == len(new["created_at"])
        assert (old["status"], set(new) - set(old)) == ("backing-up", FIELDS)
    assert cloud.call("GET", "/volumes?name=n")["volumes"][0]["backup_status"] == "backing-up"
    assert "backup_status" not in cloud.call("GET", "/volumes?name=n", version=OLD)["volumes"][0]


@pytest.fixture
def mixed(cloud):
    """Every state, in both forms."""
    volumes = [cloud.volume(), cloud.volume(attached=True)]
    for value in VALUES:
        for attached in (False, True):
            split, old_form = cloud.volume(attached), cloud.volume(attached)
            assert cloud.action(split, SET, {"backup_status": value}).status_int == 202
            cloud.store(old_form, status=value)
            volumes += [split, old_form]
    volumes.append(touched := cloud.volume(attached=True))
    cloud.action(touched, SET, {"backup_status": "backing-up"})
    cloud.try_detach(touched)
    return volumes


def test_filters_sorting_and_counts_agree_with_the_views(cloud, mixed):
    for version, roles, keys in ((NEW, MEMBER, 2), (NEW, "admin", 2), (OLD, MEMBER, 1)):
        client = {"version": version, "roles": roles}
        shown = cloud.call("GET", "/volumes/detail", **client)["volumes"]
        assert {volume["id"] for volume in shown} == set(mixed)
        for key, others in [("status", ["available", "in-use"]), ("backup_status", ["none"])][:keys]:
            value_of = {volume["id"]: volume[key] or "none" for volume in shown}
            for value in VALUES + others:
                page = cloud.call("GET", f"/volumes?{key}={value}&with_count=true", **client)
                wanted = sorted(volume for volume in mixed if value_of[volume] == value)
                assert (sorted(v["id"] for v in page["volumes"]), page["count"]) == (wanted, len(wanted)), (key, value)
            for direction in ("asc", "desc"):
                paged, marker = [], ""
                while page := ids(cloud, f"sort={key}:{direction},id:{direction}&limit=4{marker}", **client):
                    paged, marker = paged + page, f"&marker={page[-1]}"
                in_order = sorted(mixed, key=lambda v: (value_of[v].replace("none", ""), v))
                assert paged == (in_order if direction == "asc" else in_order[::-1]), (key, direction)

    assert len(ids(cloud, "backup_status=none,%20Error_Restoring", roles=MEMBER)) == 6
    assert len(ids(cloud, "backup_status=none&backup_status=error_restoring&all_tenants=1")) == 6
    assert len(ids(cloud, "backup_status=error_restoring&status=in-use")) == 2
    assert set(ids(cloud, "status~=restoring", version=OLD)) == set(
        ids(cloud, "backup_status=restoring-backup,error_restoring")
    )
    link = cloud.call("GET", "/volumes?backup_status=none&limit=1")["volumes_links"][0]["href"]
    assert "backup_status=none" in link


def test_a_list_costs_no_query_per_volume(cloud, mixed):
    from cinder_backup_status import model

    def queries(version):
        statements = []

        def note(_connection, _cursor, statement, *_):
            statements.append(statement)

        sa.event.listen(model.engine(), "before_cursor_execute", note)
        cloud.call("GET", "/volumes/detail", version=version)
        sa.event.remove(model.engine(), "before_cursor_execute", note)
        return sum("FROM" in statement for statement in statements)

    assert queries(NEW) == queries(OLD) + 1  # the owners of all old-form rows


def overview(cloud, query="", **kwargs):
    return cloud.call("GET", f"/os-backup-status?{query}", **kwargs)


def test_the_overview_agrees_with_the_detailed_listing(cloud, mixed):
    cloud.store(cloud.volume(name="é"), status="managing")
    cloud.store(cloud.volume(), project_id="another", use_quota=False)
    cloud.store(cloud.volume(), deleted=True)
    cloud.start_backup(cloud.volume(attached=True), until="continue_backup")
    cloud.command("gate", "shut")
    cloud.start_backup(cloud.volume(attached=True), until="continue_backup")

    for query in ("", "project_id=another", *(f"backup_status={v}" for v in (*VALUES, "none", "none,backing-up"))):
        detailed = cloud.call("GET", f"/volumes/detail?all_tenants=1&sort=id:asc&{query}")["volumes"]
        brief = overview(cloud, query)["volumes"]
        assert set(brief[0]) > {*FIELDS, "status", "os-vol-host-attr:host", "os-vol-tenant-attr:tenant_id"}
        assert brief == [{key: volume[key] for key in brief[0]} for volume in detailed], query


def test_the_overview_pages_past_a_deleted_marker_and_keeps_the_clouds_limit(cloud, configure):
    volumes = sorted(cloud.volume() for _ in range(4))
    configure("osapi_max_limit", 2)
    first = overview(cloud, "limit=1000")
    cloud.store(volumes[1], deleted=True)
    second = overview(cloud, f"marker={volumes[1]}")
    assert [volume["id"] for volume in first["volumes"] + second["volumes"]] == volumes
    assert (first["more"], second["more"]) == (True, False)


def test_the_overview_refuses_members_old_clients_and_wrong_parameters(cloud):
    cloud.volume()
    assert cloud.request("GET", "/os-backup-status", roles=MEMBER).status_int == 403
    assert cloud.request("GET", "/os-backup-status", version=OLD).status_int == 400
    for query in ("status=in-use", "offset=1", "limit=-1", "limit=many", "backup_status=available"):
        assert cloud.request("GET", f"/os-backup-status?{query}").status_int == 400, query
    assert overview(cloud, "project_id=' OR ''='")["volumes"] == []


def test_the_overview_obeys_the_policy_file(cloud, policy_file):
    cloud.volume()
    policy_file('"volume_extension:volume_host_attribute": "!"')
    assert "os-vol-host-attr:host" not in overview(cloud)["volumes"][0]
    policy_file('"volume:get_all": "!"')
    assert cloud.request("GET", "/os-backup-status").status_int == 403


def test_old_versions_know_nothing_of_the_field(cloud):
    volume = cloud.volume()
    cloud.action(volume, SET, {"backup_status": "backing-up"})
    assert ids(cloud, "backup_status=backing-up", version=OLD) == []
    assert cloud.request("GET", "/volumes?backup_status=backing-up", version=OLD, roles=MEMBER).status_int == 400
    assert cloud.request("GET", "/volumes?sort=backup_status", version=OLD).status_int == 400
    refused = cloud.action(volume, UNSET, version=OLD)
    assert (refused.status_int, "backup-status 1.0" in refused.text) == (400, True)


@pytest.mark.parametrize("value", VALUES)
def test_set_and_unset(either_cloud, caplog, value):
    cloud = either_cloud
    volume = cloud.volume(attached=True)
    with caplog.at_level(logging.INFO):
        assert cloud.action(volume, SET, {"backup_status": value, "expected": None}).status_int == 202
    assert f"User someone of project {cloud.project} changed the backup_status of volume {volume}" in caplog.text
    assert cloud.state(volume) == ("in-use", value)
    assert cloud.stored(volume)[1] == (value if cloud.command("status")["gate"] == "open" else None)

    for name, body in ((SET, {"backup_status": value, "expected": None}), (UNSET, {"expected": None})):
        mismatch = cloud.action(volume, name, body)
        assert (mismatch.status_int, value in mismatch.text) == (409, True)
    assert cloud.action(volume, UNSET, {"expected": value}).status_int == 202
    assert cloud.action(volume, UNSET).status_int == 202
    assert cloud.stored(volume) == ("in-use", None)


def test_only_administrators_set_and_unset(cloud):
    volume = cloud.volume()
    assert cloud.action(volume, SET, {"backup_status": "backing-up"}, roles=MEMBER).status_int == 403
    assert cloud.action(volume, UNSET, roles=MEMBER).status_int == 403
    assert cloud.request("PUT", f"/volumes/{volume}", {"volume": {"backup_status": "backing-up"}}).status_int == 400
    assert cloud.stored(volume) == ("available", None)


def test_a_policy_file_can_change_who_may(cloud, policy_file):
    volume = cloud.volume()
    policy_file('"volume_extension:volume_admin_actions:reset_backup_status": "role:backup_operator"')
    assert cloud.action(volume, UNSET, roles="backup_operator").status_int == 202
    assert cloud.action(volume, UNSET).status_int == 403


def test_wrong_values_get_400_with_the_valid_ones(cloud):
    volume = cloud.volume()
    wrong = [{}, {"backup_status": None}, {"backup_status": "available"}, {"backup_status": ["backing-up"]}]
    answers = [cloud.action(volume, SET, body) for body in wrong]
    answers.append(cloud.action(volume, UNSET, {"expected": "in-use"}))
    answers += [cloud.request("GET", f"/volumes?backup_status={text}") for text in ("available", "", "none,")]
    for answer in answers:
        assert (answer.status_int, all(value in answer.text for value in VALUES)) == (400, True)
    for body in ("text", [1], {"backup_status": "backing-up"}):
        assert cloud.action(volume, UNSET, body).status_int == 400
    assert cloud.action("absent", UNSET).status_int == 404
    cloud.store(volume, status="extending")
    assert cloud.action(volume, SET, {"backup_status": "error_restoring"}).status_int == 400
    assert cloud.stored(volume) == ("extending", None)


@pytest.mark.parametrize("value", VALUES)
def test_an_old_clients_reset_stands_for_both_fields(either_cloud, value):
    cloud = either_cloud
    volume = cloud.volume(attached=True)
    cloud.store(volume, status="error")
    assert cloud.action(volume, "os-reset_status", {"status": value}, version=OLD).status_int == 202
    assert cloud.state(volume) == ("in-use", value)
    reset = {"status": "available", "attach_status": "detached"}
    assert cloud.action(volume, "os-reset_status", reset, version=OLD).status_int == 202
    assert cloud.stored(volume, "status, attach_status, backup_status") == ("available", "detached", None)


def test_a_new_clients_reset_leaves_the_backup_status(cloud):
    def reset(volume, status):
        return cloud.action(volume, "os-reset_status", {"status": status}).status_int

    loose, locked = cloud.volume(attached=True), cloud.volume()
    cloud.action(loose, SET, {"backup_status": "backing-up"})
    cloud.action(locked, SET, {"backup_status": "error_restoring"})
    assert (reset(loose, "restoring-backup"), reset(loose, "error")) == (400, 202)
    assert cloud.state(loose) == ("error", "backing-up")
    assert (reset(locked, "error"), reset(locked, "available")) == (409, 202)
    assert cloud.stored(locked) == ("error_restoring", "error_restoring")
