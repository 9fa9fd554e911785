import uuid

import pytest

from day2.tools import module, wait_until
from support import Nova, sql


def test_each_value_can_be_set_and_cleared_without_losing_the_status(cloud, new_volume, backup_status, addon):
    free, attached = new_volume(), new_volume()
    Nova(cloud).attach(attached)
    both = {"volumes": [free, attached]}
    for value in ("backing-up", "error_backing-up", "restoring-backup", "error_restoring"):
        assert module("backup_status", backup_status=value, force=True, **both)["changed"]
        assert [backup_status(free), backup_status(attached)] == [value, value]
    assert not module("backup_status", backup_status="error_restoring", **both)["changed"]

    assert "may be partial" in module("backup_status", state="absent", fails=True, **both)["msg"]
    cleared = module("backup_status", state="absent", expected="error_restoring", force=True, **both)
    assert cleared["diff"]["before"] == {free: "error_restoring", attached: "error_restoring"}
    assert "may be partial" in str(cleared["warnings"])
    assert (cleared["addon"], bool(cleared["limitations"])) == (addon, not addon)
    assert [cloud.volume(free)["status"], cloud.volume(attached)["status"]] == ["available", "in-use"]
    assert not module("backup_status", state="absent", expected="error_restoring", **both)["changed"]


def test_check_mode_changes_nothing(new_volume, backup_status):
    volume_id = new_volume()
    result = module("backup_status", volumes=[volume_id], backup_status="backing-up", check_mode=True)
    assert (result["changed"], result["diff"]["after"]) == (True, {volume_id: "backing-up"})
    assert backup_status(volume_id) is None


def test_each_volume_has_its_own_result_when_some_fail(new_volume, backup_status):
    good, other = new_volume(), new_volume()
    module("backup_status", volumes=[other], backup_status="error_restoring")
    references = [f" {good.upper()} ", other, "no such name"]
    result = module("backup_status", volumes=references, backup_status="error_backing-up", expected="none", fails=True)
    assert [(row["changed"], row["failed"]) for row in result["volumes"]] == [(True, False), *[(False, True)] * 2]
    assert result["changed"]
    assert [backup_status(good), backup_status(other)] == ["error_backing-up", "error_restoring"]


def test_an_ambiguous_name_stops_the_task_and_lists_the_matches(new_volume, member, backup_status):
    single, first, second = new_volume("['x'] & é=%"), new_volume("twin"), new_volume("twin", member)
    message = module("backup_status", volumes=["['x'] & é=%", "twin"], backup_status="backing-up", fails=True)["msg"]
    assert first in message
    assert second in message
    assert backup_status(single) is None
    assert module("backup_status_info", volumes=["['x'] & é=%", "Twin"], query="[].id")["result"] == [single]


def test_filters(new_volume, member):
    mine, healthy, theirs = new_volume(), new_volume(), new_volume(owner=member)
    module("backup_status", volumes=[mine, theirs], backup_status="error_backing-up")

    def found(**filters):
        return set(module("backup_status_info", query="[].id", **filters)["result"]) & {mine, healthy, theirs}

    assert found() == {mine, healthy}
    assert found(backup_status="error_backing-up", all_projects=True) == {mine, theirs}
    assert found(backup_status="none", all_projects=True) == {healthy}
    assert found(project="demo") == {theirs}
    wait_until(lambda: found(older_than=1, all_projects=True) == {mine, theirs}, "both are a second old", timeout=10)
    assert found(older_than=3600, all_projects=True) == set()
    assert found(cloud="lab-member", backup_status=["error_backing-up", "backing-up"]) == {theirs}
    assert found(cloud="lab-member", volumes=[mine, theirs]) == {theirs}
    assert found(volumes=[]) == set()


@pytest.fixture
def many_volumes(new_volume):
    """Rows alone, copied from a real volume: several pages of them."""
    template, project = new_volume(), uuid.uuid4().hex
    copied = "deleted, created_at, size, status, attach_status, volume_type_id, use_quota, user_id, host"
    sql(
        f"INSERT INTO volumes (id, project_id, {copied}) SELECT UUID(), '{project}', {copied} "
        f"FROM volumes, seq_1_to_2100 WHERE id = '{template}'"
    )
    yield project, sorted(row["id"] for row in sql(f"SELECT id FROM volumes WHERE project_id = '{project}'"))
    sql(f"DELETE FROM volumes WHERE project_id = '{project}'")


def test_many_volumes(many_volumes):
    project, ids = many_volumes
    assert module("backup_status_info", project=project, query="[].id")["result"] == ids
    module("backup_status", volumes=ids[:120], backup_status="error_backing-up")
    marked = module("backup_status_info", project=project, backup_status="error_backing-up", query="[].id")
    assert marked["result"] == ids[:120]
