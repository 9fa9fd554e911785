"""Works out the status that each volume's attachments imply."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from .client import Cinder
from .model import STATUS_BY_ATTACHMENT, Volume, implied_status
from .parallel import in_parallel


def implied_statuses(cinder: Cinder, volumes: Sequence[Volume]) -> dict[str, str]:
    statuses = defaultdict(set, {volume.id: {"attached"} for volume in volumes if volume.attached})
    if not all(volume.attached for volume in volumes):
        # A volume shows only its completed attachments. The others are few in any cloud, so list them all.
        unfinished = [status for status in STATUS_BY_ATTACHMENT if status != "attached"]
        for rows in in_parallel(lambda status: cinder.attachments({"attach_status": status}), unfinished):
            for row in rows:
                statuses[row["volume_id"]].add(row["status"])
    return {volume.id: implied_status(statuses[volume.id]) for volume in volumes}
