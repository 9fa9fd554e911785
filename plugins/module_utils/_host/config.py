"""One host's Cinder installation, as the controller describes it."""

from __future__ import annotations

from dataclasses import dataclass

from .._records import Kind, LayoutData, Run


@dataclass(frozen=True)
class HostConfig:
    run: Run
    holds_lease: bool
    keeps_helper: bool
    layout: LayoutData
    user: str
    config_args: list[str]
    drop_in: str
    drop_in_options: dict[str, list[str]]
    addon_root: str
    addon_files: dict[str, str]
    api_url: str
    api_ca: str | None

    @property
    def units(self) -> dict[Kind, str]:
        return self.layout["units"]

    @property
    def first_kind(self) -> Kind:
        """The service whose configuration stands for the host's."""
        return next(iter(self.units))
