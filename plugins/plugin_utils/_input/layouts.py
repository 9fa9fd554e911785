"""Choose a host's layout and preset, and fill the layout's data in. No other code here knows their names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypedDict, cast

from ...module_utils._errors import RolloutError
from ...module_utils._names import KINDS
from ...module_utils._records import Kind, LayoutData, Sign
from .._records import DeploymentFile, Settings
from .._templates import fill


class Preset(TypedDict, total=False):
    layout: str
    signs: Sign
    # Defaults for the operator's variables, and what goes over the layout's own data.
    variables: dict[str, object]
    data: dict[str, object]
    deployment_file: DeploymentFile


@dataclass(frozen=True)
class Catalogue:
    """The files under roles/rollout/files/layouts and presets, by name. A layout's is its data, and its `signs`."""

    layouts: Mapping[str, Mapping[str, object]]
    presets: Mapping[str, Preset]

    def signs(self, settings: Settings) -> dict[str, Sign]:
        entries: dict[str, Mapping[str, object]] = {**self.layouts, **self.presets}
        return {name: cast(Sign, fill(entry["signs"], settings)) for name, entry in entries.items() if "signs" in entry}

    def choose(self, host: str, settings: Settings, matches: list[str]) -> tuple[str, str | None]:
        """The layout and the preset: as the operator set them, or else as the host leaves no doubt."""
        layout, preset = settings["layout"], settings["preset"]
        if preset:
            own = self.presets[preset]["layout"]
            if layout not in (None, own, "custom"):
                raise RolloutError(f"The preset {preset} is for the layout {own}, not {layout}. Unset one of the two.")
            return layout or own, preset
        # A layout's own signs are paths that only its operator makes, so they outweigh a preset's.
        if certain := [name for name in matches if name in self.layouts and layout in (None, name, "custom")]:
            return layout or certain[0], None
        found = [name for name in matches if name in self.presets]
        found = [name for name in found if layout in (None, "custom", self.presets[name]["layout"])]
        if len(found) > 1:
            raise RolloutError(f"{host} looks like {' and like '.join(found)}. Set rollout_preset to the one in use.")
        if found:
            return layout or self.presets[found[0]]["layout"], found[0]
        if layout:
            return layout, None
        raise RolloutError(
            f"Cannot tell how Cinder is installed on {host}. Set rollout_preset ({', '.join(sorted(self.presets))}), "
            f"or rollout_layout ({', '.join(sorted(self.layouts))}) with its variables."
        )

    def defaults(self, preset: str | None, hostname: str | None) -> Mapping[str, object]:
        variables = self._preset(preset).get("variables", {})
        return {name: fill(value, {"hostname": hostname}) for name, value in variables.items()}

    def deployment_file(self, preset: str | None) -> DeploymentFile | None:
        return self._preset(preset).get("deployment_file")

    def data(self, settings: Settings, kinds: list[Kind]) -> LayoutData:
        """What the host's layout is told."""
        template = {**self.layouts[settings["layout"]], **self._preset(settings["preset"]).get("data", {})}
        if "store" not in template:
            # The operator's tool delivers the code, and it is read as the layout with that store reads it.
            like = next(one for one in self.layouts.values() if one.get("store") == settings["custom_store"])
            template = {**like, **template}
        data = cast(LayoutData, {key: fill(value, settings) for key, value in template.items() if key != "signs"})
        for name in data.get("requires", ()):
            if not settings.get(name):
                raise RolloutError(f"The layout {settings['layout']} needs rollout_{name}. Set it.")
        units = {**data["units"], **settings["units"]}
        named = settings.get(data["target_variable"])
        if named and not settings["release"]:
            raise RolloutError(
                f"rollout_{data['target_variable']} names a target, so set rollout_release to its release."
            )
        data["units"] = {kind: units[kind] for kind in KINDS if kind in kinds}
        data["target"] = str(named) if named else settings["release"] and data.get("target")
        data["target_is_named"] = bool(named)
        return data

    def _preset(self, name: str | None) -> Preset:
        return self.presets[name] if name else {}
