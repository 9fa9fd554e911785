import json
from functools import partial

from day2.tools import openstack

command = partial(openstack, "volume", "backup", "status")


def test_the_commands(addon, new_volume, member, backup_status):
    if not addon:
        assert "lacks the backup_status add-on" in command("list", "--backup-status", "backing-up", fails=True)
        return
    volume_id = new_volume("reports", member)
    failed = ("--backup-status", "error_backing-up")
    assert "403" in command("set", *failed, "reports", cloud="lab-member", fails=True)
    command("set", *failed, "--expected", "none", "reports")

    shown = json.loads(command("show", "reports", "--format", "json", cloud="lab-member"))
    assert (shown["status"], shown["backup_status"]) == ("available", "error_backing-up")
    assert command("list", *failed, "--format", "value", "--column", "ID", cloud="lab-member").split() == [volume_id]
    everyones = ("list", "--all-projects", "--format", "json")
    assert volume_id in command(*everyones, cloud="lab-member")
    newer = new_volume()
    assert [row["ID"] for row in json.loads(command(*everyones))][:2] == [newer, volume_id]

    assert "not the expected backing-up" in command("unset", "--expected", "backing-up", volume_id, fails=True)
    command("unset", volume_id)
    assert backup_status(volume_id) is None
