from support import Cloud, checksum, observe, write_random
from support.rollout import upgrade


def test_a_jump_needs_consent():
    assert "rollout_allow_downtime" in upgrade(expect="refused").report["error"]


def test_everything_stops_before_anything_starts():
    cloud = Cloud()
    volume = cloud.create_volume()
    write_random(volume, 8)
    backup = cloud.create_backup(volume)
    result = upgrade(allow_downtime=True, venv_installer="pip")
    assert "STOP EVERY SERVICE" in result.output
    assert [event["outcome"] for event in result.report["timeline"]] == ["stopped"] * 12 + ["serving"] * 12
    observe.assert_settled(28, addon=True)
    assert checksum(cloud.restore(backup), 8) == checksum(volume, 8)
