"""What clients do to a volume. Each operation yields after every call whether it may go on."""

import uuid

from harness.cloud import OLD, SERVICE_TOKEN

CONNECTOR = {"host": "compute"}


class Client:
    def __init__(self, cloud, volume):
        self.cloud, self.volume, self.server = cloud, volume, str(uuid.uuid4())
        self.spare_backup = self.snapshot = self.group = self.shelved = self.answer = None

    def send(self, method, path, body=None, **options):
        response = self.cloud.request(method, path, body, version=OLD, **options)
        assert response.status_int < 500, response.text
        self.answer = response.json if response.body and response.content_type == "application/json" else None
        return response.status_int < 300

    def act(self, name, arguments=None, **options):
        return self.send("POST", f"/volumes/{self.volume}/action", {name: arguments or {}}, **options)

    def read(self, **options):
        return self.answer["volume"] if self.send("GET", f"/volumes/{self.volume}", **options) else {}

    def attachment(self):
        query = "SELECT id FROM volume_attachment WHERE volume_id = :id AND NOT deleted ORDER BY attach_status"
        return next((each.id for each in self.cloud.sql(query, id=self.volume)), str(uuid.uuid4()))

    def as_nova(self, method, path, body=None):
        return self.send(method, path, body, headers=SERVICE_TOKEN)

    def reserve(self, **fields):
        body = {"attachment": {"volume_uuid": self.volume, "instance_uuid": self.server, **fields}}
        return self.as_nova("POST", "/attachments", body) and self.answer["attachment"]["id"]

    def connect(self, attachment):
        yield self.as_nova("PUT", f"/attachments/{attachment}", {"attachment": {"connector": CONNECTOR}})
        yield self.as_nova("POST", f"/attachments/{attachment}/action", {"os-complete": None})

    def release(self, attachment):
        return self.as_nova("DELETE", f"/attachments/{attachment}")

    def extend(self):
        return self.act("os-extend", {"new_size": self.read().get("size", 1) + 1})

    def reimage(self, reserved, **options):
        return self.act("os-reimage", {"image_id": str(uuid.uuid4()), "reimage_reserved": reserved}, **options)


# Nova


def attach(client):
    server = str(uuid.uuid4())
    yield (new := client.reserve(instance_uuid=server))
    client.server = server
    yield from client.connect(new)


def detach(client):
    yield client.act("os-begin_detaching", headers=SERVICE_TOKEN)
    yield client.release(client.attachment())


def failed_detach(client):
    yield client.act("os-begin_detaching", headers=SERVICE_TOKEN)
    yield client.act("os-roll_detaching", headers=SERVICE_TOKEN)


def live_migrate(client):
    old = client.attachment()
    yield (new := client.reserve(connector={"host": "destination"}))
    yield client.as_nova("POST", f"/attachments/{new}/action", {"os-complete": None})
    yield client.release(old)


def shelve(client):
    old = client.attachment()
    yield (new := client.reserve())
    yield client.release(old)
    client.shelved = new


def resize(client):
    """Also a cold migration and an evacuation."""
    yield from shelve(client)
    yield from client.connect(client.shelved)


def rebuild(client):
    yield client.read(headers=SERVICE_TOKEN).get("status") == "in-use"
    yield from shelve(client)
    yield client.reimage(True, headers=SERVICE_TOKEN)
    yield from client.connect(client.shelved)


def delete_server(client):
    yield client.release(client.attachment())


def legacy_attach(client):
    yield client.act("os-reserve")
    yield client.act("os-initialize_connection", {"connector": CONNECTOR})
    yield client.act("os-attach", {"instance_uuid": client.server, "mountpoint": "/dev/vdb"})


def legacy_detach(client):
    yield client.act("os-begin_detaching")
    yield client.act("os-terminate_connection", {"connector": CONNECTOR})
    yield client.act("os-detach", {"attachment_id": client.attachment()})


# The Kubernetes CSI driver, which reads the status before and after it asks Nova.


def csi_publish(client):
    yield from attach(client)
    yield bool(client.read().get("attachments"))


def csi_unpublish(client):
    yield client.read().get("status") == "in-use"
    yield from detach(client)
    yield client.read().get("attachments") == []


def csi_expand(client):
    yield client.read().get("status") in ("available", "in-use")
    yield client.extend()


# Users and administrators


def extend(client):
    yield client.extend()


def snapshot(client):
    yield client.send("POST", "/snapshots", {"snapshot": {"volume_id": client.volume}})


def delete_snapshot(client):
    yield client.send("DELETE", f"/snapshots/{client.snapshot}")


def clone(client):
    yield client.send("POST", "/volumes", {"volume": {"source_volid": client.volume}})


def backup(client):
    yield client.send("POST", "/backups", {"backup": {"volume_id": client.volume, "force": True}})


def restore(client):
    yield client.send("POST", f"/backups/{client.spare_backup}/restore", {"restore": {"volume_id": client.volume}})


def reimage(client):
    yield client.reimage(False)


def rename(client):
    yield client.send("PUT", f"/volumes/{client.volume}", {"volume": {"name": "new", "metadata": {"a": "b"}}})


def delete(client):
    yield client.send("DELETE", f"/volumes/{client.volume}")


def force_delete(client):
    yield client.act("os-force_delete")


def force_detach(client):
    attachment = client.attachment()
    yield client.act("os-force_detach", {"attachment_id": attachment, "connector": CONNECTOR})


def transfer(client):
    yield client.send("POST", "/volume-transfers", {"transfer": {"volume_id": client.volume}})
    offer = client.answer["transfer"]
    yield client.send("POST", f"/volume-transfers/{offer['id']}/accept", {"accept": {"auth_key": offer["auth_key"]}})


def leave_group(client):
    yield client.send("PUT", f"/groups/{client.group}", {"group": {"remove_volumes": client.volume}})


def snapshot_group(client):
    yield client.send("POST", "/group_snapshots", {"group_snapshot": {"group_id": client.group}})


def delete_group(client):
    yield client.send("POST", f"/groups/{client.group}/action", {"delete": {"delete-volumes": True}})


def reset(client):
    yield client.act("os-reset_status", {"status": "in-use" if client.read().get("attachments") else "available"})


def reset_to_detached(client):
    yield client.act("os-reset_status", {"status": "available", "attach_status": "detached"})


NOVA = (
    attach,
    detach,
    failed_detach,
    live_migrate,
    shelve,
    resize,
    rebuild,
    delete_server,
    legacy_attach,
    legacy_detach,
)
CSI = (csi_publish, csi_unpublish, csi_expand)
GROUPS = (leave_group, snapshot_group, delete_group)
OTHERS = (extend, snapshot, delete_snapshot, clone, backup, restore, reimage, rename, delete, transfer)
ADMINISTRATORS = (force_delete, force_detach, reset, reset_to_detached)
# Their first call only reads, so a refusal at the second has changed nothing.
LOOK_FIRST = ("rebuild", "csi_unpublish", "csi_expand")
OPERATIONS = {each.__name__: each for each in (*NOVA, *CSI, *GROUPS, *OTHERS, *ADMINISTRATORS)}
