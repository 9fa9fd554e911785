"""Prints every project's volumes in some statuses, with the fields that backup_status_info gives."""

from __future__ import annotations

import json
import sys
from itertools import chain, islice
from typing import Any

import openstack

FIELDS = ("id", "name", "status", "updated_at", "project_id", "size", "host")


def main(statuses: list[str | None], most: int | None) -> None:
    cinder = openstack.connect().block_storage
    filters: list[dict[str, Any]] = [{"status": status} if status else {} for status in statuses]
    volumes = chain.from_iterable(cinder.volumes(all_projects=True, **each) for each in filters)
    print(json.dumps([{name: getattr(volume, name) for name in FIELDS} for volume in islice(volumes, most)]))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
