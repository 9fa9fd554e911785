import json

from support import Cloud, checksum, observe, on_host, write_random
from support.rollout import upgrade


def test_a_jump_needs_consent():
    assert "rollout_allow_downtime" in upgrade(expect="refused").report["error"]


def test_everything_stops_before_anything_starts():
    cloud = Cloud()
    volume = cloud.create_volume()
    write_random(volume, 8)
    backup = cloud.create_backup(volume)
    installer = {"rollout_venv_installer": "{{ 'pip' if inventory_hostname == 'cinder1' else 'uv' }}"}
    result = upgrade("-e", json.dumps(installer), allow_downtime=True)
    assert on_host("cinder1", "cat /opt/cinder/current/lib/*/site-packages/cinder-*/INSTALLER").strip() == "pip"
    assert "STOP EVERY SERVICE" in result.output
    assert [event["outcome"] for event in result.report["timeline"]] == ["stopped"] * 12 + ["serving"] * 12
    observe.assert_settled(28, addon=True)
    assert checksum(cloud.restore(backup), 8) == checksum(volume, 8)
