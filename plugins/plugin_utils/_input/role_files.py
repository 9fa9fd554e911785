"""The data that the role `rollout` holds: its variables, the layouts and the presets."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

from ansible.module_utils.common.yaml import yaml_load

from ...module_utils._controller import COLLECTION
from .layouts import Catalogue
from .spelling import VariableSpec

ROLE = COLLECTION / "roles/rollout"


@cache
def options(role: str = "rollout") -> dict[str, VariableSpec]:
    return dict(_read(ROLE.with_name(role) / "meta/argument_specs.yml")["argument_specs"]["main"]["options"])


def every_option() -> dict[str, VariableSpec]:
    """Of both roles, since one inventory serves both."""
    return {**options(), **options("repair")}


@cache
def catalogue() -> Catalogue:
    layouts, presets = (sorted(ROLE.glob(f"files/{kind}/*.yml")) for kind in ("layouts", "presets"))
    return Catalogue({file.stem: _read(file) for file in layouts}, {file.stem: _read(file) for file in presets})


def _read(file: Path) -> Any:
    return yaml_load(file.read_text(encoding="utf-8"))
