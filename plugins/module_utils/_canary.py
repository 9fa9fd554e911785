"""Prove the whole path, from the API through a scheduler to a backend, with a volume of the rollout's own."""

from __future__ import annotations

import time
from typing import TypedDict

from ._api.connection import VolumeApi
from ._api.errors import NotFound
from ._errors import RolloutError

NAME = "rollout-cinder-canary"
METADATA = {"made_by": "rollout.cinder"}
POLL_SECONDS = 0.1


class Volume(TypedDict):
    status: str


def create_and_delete(api: VolumeApi, volume_type: str | None, expect_addon: bool, timeout: int) -> None:
    request = {"name": NAME, "size": 1, "metadata": METADATA, "volume_type": volume_type}
    created = api.request("POST", "volumes", json={"volume": request})
    canary = _at_rest(api, created.body["volume"]["id"], timeout)
    # A killed run may have left its own canary behind.
    for volume in api.request("GET", "volumes/detail", params={"name": NAME}).body["volumes"]:
        if volume["metadata"] == METADATA:
            _delete(api, volume["id"], timeout)
    if not canary or canary["status"] != "available":
        raise RolloutError(
            "The canary volume could not be created. See `openstack volume message list` and the scheduler's log. "
            "If the default volume type has no backend, set rollout_canary_volume_type."
        )
    if ("backup_status" in canary) != expect_addon:
        verb = "does not show" if expect_addon else "still shows"
        raise RolloutError(f"The API {verb} backup_status. Look for an API server that is missing from the inventory.")


def _delete(api: VolumeApi, volume_id: str, timeout: int) -> None:
    if _at_rest(api, volume_id, timeout):
        api.request("DELETE", f"volumes/{volume_id}")
    if left := _at_rest(api, volume_id, timeout):
        raise RolloutError(
            f"The canary volume {volume_id} is {left['status']}. See cinder-volume's log, then delete it."
        )


def _at_rest(api: VolumeApi, volume_id: str, timeout: int) -> Volume | None:
    """The volume once nothing is working on it, or None once it is gone."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            volume: Volume = api.request("GET", f"volumes/{volume_id}").body["volume"]
        except NotFound:
            return None
        if volume["status"] not in ("creating", "deleting"):
            return volume
        if time.monotonic() > deadline:
            raise RolloutError(
                f"The canary volume {volume_id} is still {volume['status']} after {timeout} s. See Cinder's logs."
            )
        time.sleep(POLL_SECONDS)
