"""The only place that knows every layout. A custom one is read as the layout that `rollout_custom_store` names."""

from __future__ import annotations

from typing import Callable

from ..config import HostConfig
from .base import Layout
from .containers.layout import ContainersLayout
from .packages.layout import PackagesLayout
from .venv.layout import VenvLayout
from .venv.openstack_ansible import OpenStackAnsibleLayout

BY_STORE: dict[str, Callable[[HostConfig], Layout]] = {
    "directories": VenvLayout,
    "named_directories": OpenStackAnsibleLayout,
    "packages": PackagesLayout,
    "images": ContainersLayout,
}


def layout_of(config: HostConfig) -> Layout:
    return BY_STORE[config.layout["store"]](config)
