"""Marks and statuses that no job explains. Stock Cinder leaves these behind in races too narrow to hit at will."""

import uuid

from day2.tools import module
from support import Nova, sql


def test_the_status_comes_from_the_attachments(cloud, new_volume, addon, backup_status):
    reserved, lost, stale, failed = (new_volume() for _ in range(4))
    cloud.call("POST", "/attachments", {"attachment": {"volume_uuid": reserved, "instance_uuid": str(uuid.uuid4())}})
    Nova(cloud).attach(lost)
    module("backup_status", volumes=[failed], backup_status="error_backing-up")
    sql(
        f"UPDATE volumes SET status = 'backing-up' WHERE id = '{reserved}';"
        f"UPDATE volumes SET status = NULL WHERE id = '{lost}';"
        f"UPDATE volumes SET status = 'in-use' WHERE id = '{stale}'"
    )
    scope = {"volumes": [reserved, lost, stale, failed], "second_look_after": 0}

    young = module("backup_status_repair", **scope)
    assert not young["changed"]
    assert {found["code"] for found in young["findings"] if found["id"] != failed} == {"too_recent"}

    assert module("backup_status_repair", min_age=0, **scope)["changed"]
    assert backup_status(reserved) == "backing-up"
    assert module("backup_status_repair", min_age=0, abandon_volumes=[reserved], **scope)["changed"]
    statuses = [cloud.volume(volume_id)["status"] for volume_id in scope["volumes"]]
    assert statuses == ["reserved", "in-use", "available", "available"]
    assert backup_status(reserved) is None
    assert backup_status(failed) == ("error_backing-up" if addon else None)
    assert not module("backup_status_repair", min_age=0, **scope)["changed"]
