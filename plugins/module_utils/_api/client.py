"""One consistent view of Cinder: with the add-on or without, as an administrator or as a member."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .connection import VolumeApi
from .errors import CloudError, NotAdministrator
from .paging import Page, read_all
from .rows import AttachmentRow, BackupRow, Filters, Row, SnapshotRow, VolumeRow

ATTEMPTS_IN_A_MIXED_FLEET = 20


@dataclass(frozen=True)
class Cinder:
    api: VolumeApi
    addon: bool
    admin: bool

    @classmethod
    def detect(cls, api: VolumeApi) -> Cinder:
        # Cinder ignores a member's all_tenants in silence, but refuses a member's filter on id.
        try:
            return cls(api, api.request("GET", "volumes", params={"id": "probe"}).has_addon, admin=True)
        except CloudError as error:
            if error.status != 400:
                raise
        return cls(api, api.request("GET", "volumes", params={"limit": 1}).has_addon, admin=False)

    def require_admin(self, purpose: str) -> None:
        if not self.admin:
            raise NotAdministrator(
                f"These credentials are not an administrator's, and only one may {purpose}. "
                "Use a cloud with the admin role.",
                403,
            )

    def get(self, path: str, params: Filters | None = None) -> Any:
        return self._call("GET", path, params=params)

    def act(self, collection: str, resource_id: str, action: str, **arguments: str | None) -> None:
        self._call("POST", f"{collection}/{resource_id}/action", json={action: arguments})

    def volumes(self, filters: Filters, *, all_projects: bool = True) -> Iterator[VolumeRow]:
        return self._listing("volumes/detail", filters, all_projects=all_projects)

    def snapshots(self, filters: Filters) -> list[SnapshotRow]:
        return list(self._listing("snapshots/detail", filters))

    def backups(self, filters: Filters) -> list[BackupRow]:
        return list(self._listing("backups/detail", filters))

    def backup_ids(self, filters: Filters) -> set[str]:
        return {row["id"] for row in self._listing("backups", filters)}

    def attachments(self, filters: Filters) -> list[AttachmentRow]:
        return list(self._listing("attachments", filters))

    def _listing(self, path: str, filters: Filters, *, all_projects: bool = True) -> Iterator[Any]:
        """A whole listing, a few pages at a time. A member gets only the own project's."""
        collection = path.partition("/")[0]
        scope = {"all_tenants": 1} if all_projects and self.admin else {}

        def get_page(paging: Filters) -> Page[Row]:
            body = self.get(path, {**scope, **filters, **paging})
            return body[collection], bool(body.get(f"{collection}_links"))

        return read_all(get_page)

    def _call(self, method: str, path: str, *, params: Filters | None = None, json: object = None) -> Any:
        if not (self.addon and path.startswith("volumes")):
            return self.api.request(method, path, params=params, json=json, addon=False).body
        # Backwards compatibility: during a rollout, stock Cinder 25 to 29 answers some requests. It finds nothing for
        # the add-on's filter and refuses its actions, so ask until another backend answers. Goes with stock support.
        for _attempt in range(ATTEMPTS_IN_A_MIXED_FLEET):
            try:
                answer = self.api.request(method, path, params=params, json=json)
            except CloudError as error:
                if error.status != 400 or not any(text in str(error) for text in _STOCK_REFUSALS):
                    raise
            else:
                if answer.has_addon or method != "GET":
                    return answer.body
        raise CloudError(
            "Some API backends have the backup_status add-on and others lack it. "
            "Finish the rollout (the status playbook names the backends), then run again."
        )


_STOCK_REFUSALS = ("no such action", "Invalid filters backup_status")
