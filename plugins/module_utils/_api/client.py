"""One consistent view of Cinder: with the add-on or without, as an administrator or as a member."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .connection import VolumeApi
from .errors import CloudError, NotAdministrator
from .paging import Page, Row, read_all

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

    def get(self, path: str, params: dict[str, Any] | None = None) -> Any:
        return self._call("GET", path, params=params)

    def act(self, collection: str, resource_id: str, action: str, **arguments: Any) -> None:
        self._call("POST", f"{collection}/{resource_id}/action", json={action: arguments})

    def rows(self, path: str, filters: dict[str, Any]) -> list[Row]:
        return list(self.stream(path, filters))

    def stream(self, path: str, filters: dict[str, Any], *, all_projects: bool = True) -> Iterator[Row]:
        """A whole listing, such as `volumes/detail`, a few pages at a time. A member gets only the own project's."""
        collection = path.partition("/")[0]
        scope = {"all_tenants": 1} if all_projects and self.admin else {}

        def get_page(paging: dict[str, Any]) -> Page:
            body = self.get(path, {**scope, **filters, **paging})
            return body[collection], bool(body.get(f"{collection}_links"))

        return read_all(get_page)

    def _call(self, method: str, path: str, **options: Any) -> Any:
        if not (self.addon and path.startswith("volumes")):
            return self.api.request(method, path, addon=False, **options).body
        # Backwards compatibility: during a rollout, stock Cinder 25 to 29 answers some requests. It finds nothing for
        # the add-on's filter and refuses its actions, so ask until another backend answers. Goes with stock support.
        for _attempt in range(ATTEMPTS_IN_A_MIXED_FLEET):
            try:
                answer = self.api.request(method, path, **options)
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
