"""An API that started under a pin."""

import pytest


def test_the_caps_rise_with_the_lowest_service_and_no_further(cloud, monkeypatch):
    from cinder import rpc
    from cinder.objects import base
    from cinder.volume.rpcapi import VolumeAPI

    from cinder_backup_status import caps

    own = VolumeAPI.RPC_API_VERSION, base.OBJ_VERSIONS.get_current()
    monkeypatch.setattr(caps, "LOOK_EVERY_SECONDS", 0)
    monkeypatch.setattr(caps, "_next_look", 0)
    monkeypatch.setitem(rpc.LAST_RPC_VERSIONS, "cinder-volume", "3.17")
    monkeypatch.setitem(rpc.LAST_OBJ_VERSIONS, "cinder-volume", "1.38")
    client = VolumeAPI()

    def after_a_request(calls, objects):
        values = f"rpc_current_version = {calls}, object_current_version = {objects}"
        cloud.sql(f"UPDATE services SET {values} WHERE `binary` = 'cinder-volume'")
        cloud.volume(False)
        return client.client.version_cap, client.client.serializer._base.version_cap

    try:
        assert after_a_request("'3.17'", "'1.38'") == ("3.17", "1.38")
        assert after_a_request("NULL", "NULL") == ("3.17", "1.38")
        assert after_a_request("'3.18'", "'1.38'") == ("3.18", "1.38")
        assert after_a_request("'3.17'", "'1.38'") == ("3.18", "1.38")
        assert after_a_request("'3.99'", "'1.99'") == own
    finally:
        after_a_request(*map(repr, own))
    monkeypatch.setattr("cinder.objects.Service._get_minimum_version", lambda *_: pytest.fail("It asked again."))
    caps.follow()
