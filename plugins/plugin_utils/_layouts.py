"""Choose a host's layout and preset, and fill the layout's data in."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from ..module_utils._common import KINDS, Json, RolloutError

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Catalogue:
    """The files under roles/rollout/files/layouts and presets, by name."""

    layouts: Json
    presets: Json

    def signs(self, settings: Json) -> Json:
        entries = {**self.layouts, **self.presets}
        return {name: fill(entry["signs"], settings) for name, entry in entries.items() if "signs" in entry}

    def choose(self, host: str, settings: Json, matches: list[str]) -> tuple[str, str | None]:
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

    def defaults(self, preset: str | None, hostname: str | None) -> Json:
        return dict(fill(self.presets[preset].get("variables", {}), {"hostname": hostname})) if preset else {}

    def data(self, settings: Json, kinds: list[str]) -> Json:
        """What the host's store is told. A preset's `data` goes over its layout's."""
        preset = self.presets.get(settings["preset"], {})
        template = {**self.layouts[settings["layout"]], **preset.get("data", {})}
        if "store" not in template:
            # The operator's tool delivers the code, and it is read as the layout with that store reads it.
            like = next(one for one in self.layouts.values() if one.get("store") == settings["custom_store"])
            template = {**like, **template}
        data = fill({key: value for key, value in template.items() if key != "signs"}, settings)
        units = {**data["units"], **settings["units"]}
        named = settings[data["target_variable"]]
        if named and not settings["release"]:
            raise RolloutError(
                f"rollout_{data['target_variable']} names a target, so set rollout_release to its release."
            )
        return {
            **data,
            "units": {kind: units[kind] for kind in KINDS if kind in kinds},
            "target": named or (settings["release"] and data.get("target")),
            "target_is_named": bool(named),
        }


def fill(template: Any, values: Json) -> Any:
    """Replace each {name} that is known. Standing alone it keeps its type."""
    if isinstance(template, dict):
        return {key: fill(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [fill(value, values) for value in template]
    if not isinstance(template, str):
        return template
    if whole := PLACEHOLDER.fullmatch(template):
        return values.get(whole[1], template)
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template)
