"""Cinder's services table: who is there, the pins, and the cordon."""

from __future__ import annotations

import uuid

from .._names import CORDON_REASON, PIN_HOST
from .._records import Marks, Pin, ServiceRow
from . import marks as marks_table
from .database import Database, Statement

PIN_REASON = "rollout.cinder: not a service. Holds the RPC and object versions until the upgrade is finished."
# Old timestamps keep the row down, so that nothing is ever sent to it.
INSERT_PIN = """INSERT INTO services (uuid, host, `binary`, topic, report_count, disabled, disabled_reason, deleted,
        frozen, availability_zone, replication_status, rpc_current_version, object_current_version,
        created_at, updated_at)
    SELECT :uuid, :host, :binary, :binary, 0, 1, :reason, 0, 0, :zone, 'disabled', :rpc, :objects,
        '2000-01-01', '2000-01-01'
    FROM DUAL WHERE NOT EXISTS (SELECT 1 FROM services WHERE host = :host AND `binary` = :binary AND deleted = 0)"""
BACKUP_ROW = "`binary` = 'cinder-backup' AND host = :host AND deleted = 0"


def rows(database: Database) -> list[ServiceRow]:
    return database.rows(
        """SELECT `binary`, host, cluster_name AS cluster, availability_zone AS zone, disabled, disabled_reason,
            report_count, rpc_current_version AS rpc, object_current_version AS objects,
            TIMESTAMPDIFF(SECOND, COALESCE(updated_at, created_at), UTC_TIMESTAMP()) AS silent_for
        FROM services WHERE deleted = 0 AND `binary` IN ('cinder-scheduler', 'cinder-volume', 'cinder-backup')
        ORDER BY `binary`, host"""
    )


def lacks_uuids(database: Database) -> bool:
    """Whether a service, or a volume that a backend has finished creating, has no service UUID."""
    return bool(
        database.rows(
            """SELECT 1 FROM services WHERE deleted = 0 AND uuid IS NULL
            UNION SELECT 1 FROM volumes WHERE deleted = 0 AND service_uuid IS NULL AND use_quota
                AND status IN ('available', 'in-use') AND created_at < UTC_TIMESTAMP() - INTERVAL 1 MINUTE"""
        )
    )


def pin(database: Database, pins: list[Pin], marks: Marks) -> None:
    inserts = [(INSERT_PIN, {**row, "uuid": str(uuid.uuid4()), "host": PIN_HOST, "reason": PIN_REASON}) for row in pins]
    database.transact([*inserts, *marks_table.changes(marks)])


def unpin(database: Database, marks: Marks) -> None:
    """One transaction, so that the caps can never go stale without the marks that say so."""
    delete: Statement = ("DELETE FROM services WHERE host = :host", {"host": PIN_HOST})
    database.transact([delete, *marks_table.changes(marks)])


def cordon(database: Database, host: str) -> None:
    """A service that the operator disabled keeps their reason, and so stays disabled afterwards."""
    sql = f"UPDATE services SET disabled = 1, disabled_reason = :reason WHERE {BACKUP_ROW} AND disabled = 0"
    database.write(sql, host=host, reason=CORDON_REASON)


def uncordon(database: Database, host: str) -> None:
    sql = f"UPDATE services SET disabled = 0, disabled_reason = NULL WHERE {BACKUP_ROW} AND disabled_reason = :reason"
    database.write(sql, host=host, reason=CORDON_REASON)
