"""The columns that the add-on uses, without Cinder's models, so that the command line starts quickly."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

# A field of rules.Row, and the column that the add-on adds to `volumes` for it.
ADDED: dict[str, tuple[str, Any]] = {
    "backup_status": ("backup_status", sa.String(32)),
    "hold": ("backup_status_hold", sa.String(16)),
    "owner": ("backup_status_owner", sa.String(36)),
    "since": ("backup_status_since", sa.DateTime()),
    "touched": ("backup_status_touched", sa.Boolean()),
}


def _table(name: str, strings: str, **others: Any) -> sa.TableClause:
    columns = {**dict.fromkeys(strings.split(), sa.String), **others}
    return sa.table(name, *(sa.column(column, kind) for column, kind in columns.items()))


volumes = _table(
    "volumes",
    "id display_name project_id status previous_status migration_status host cluster_name",
    size=sa.Integer,
    deleted=sa.Boolean,
    use_quota=sa.Boolean,
    created_at=sa.DateTime,
    updated_at=sa.DateTime,
    **dict(ADDED.values()),
)
attachments = _table("volume_attachment", "id volume_id attach_status", deleted=sa.Boolean)
backups = _table(
    "backups", "id project_id status fail_reason volume_id restore_volume_id snapshot_id", deleted=sa.Boolean
)
services = _table("services", "binary host cluster_name", id=sa.Integer, deleted=sa.Boolean, updated_at=sa.DateTime)

gate = _table("backup_status_gate", "", is_open=sa.Boolean)
# One row for each service that has run with the add-on.
marks = _table("backup_status_services", "before_copy", service_id=sa.Integer, seen_at=sa.DateTime)
