"""The calls that Nova makes to Cinder. The lab has no Nova."""

from __future__ import annotations

import uuid

from support.cloud import Cloud, Resource


class Nova:
    """Acts for the user of `cloud`, and adds Nova's service token where Cinder demands it."""

    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self._service = Cloud("lab-nova")

    def attach(self, volume_id: str, host: str = "compute1", instance: str | None = None) -> Resource:
        instance = instance or str(uuid.uuid4())
        connector = {"host": host, "platform": "x86_64", "os_type": "linux", "multipath": False}
        body = {"attachment": {"volume_uuid": volume_id, "instance_uuid": instance, "connector": connector}}
        attachment = self.cloud.call("POST", "/attachments", body)["attachment"]
        self.cloud.call("POST", f"/attachments/{attachment['id']}/action", {"os-complete": None})
        return attachment

    def live_migrate(self, attachment: Resource, host: str = "compute2") -> Resource:
        """Attach on the destination, then drop the source's attachment. Returns the new one."""
        moved = self.attach(attachment["volume_id"], host, attachment["instance"])
        self.detach(attachment)
        return moved

    def detach(self, attachment: Resource) -> None:
        self.cloud.call("DELETE", f"/attachments/{attachment['id']}", headers=self._service_token())

    def status(self, volume_id: str) -> str:
        """What Nova reads before a rebuild, which it begins only on `in-use`."""
        return self.cloud.call("GET", f"/volumes/{volume_id}", headers=self._service_token())["volume"]["status"]

    def extend(self, volume_id: str, size: int) -> Resource:
        self.cloud.volume_action(volume_id, "os-extend", new_size=size)
        return self.cloud.wait_for_volume(volume_id, size=size)

    def _service_token(self) -> dict[str, str]:
        return {"X-Service-Token": str(self._service.session.get_token())}
