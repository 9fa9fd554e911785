"""What python-openstackclient asks of a plugin. It imports this for every command, so it stays light."""

from __future__ import annotations

import argparse
from typing import Any

API_NAME = "backup_status"
API_VERSION_OPTION = "os_backup_status_api_version"
DEFAULT_API_VERSION = "1"


def make_client(client_manager: Any) -> Any:
    from .client import Client

    return Client(client_manager.sdk_connection.block_storage)


def build_option_parser(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    return parser
