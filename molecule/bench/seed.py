"""Volumes that exist in the database alone. Through the API, a million would take days."""

from __future__ import annotations

from support import Cloud, sql

BACKUP_STATUSES = ("backing-up", "error_backing-up", "restoring-backup", "error_restoring")
SUFFIX = "-0000-4000-8000-000000000000"
ID = f"CONCAT(LPAD(LOWER(HEX(seq)), 8, '0'), '{SUFFIX}')"


def volume_id(number: int) -> str:
    return f"{number:08x}{SUFFIX}"


def add(first: int, last: int, *, project: str | None = None) -> None:
    """Available volumes with these numbers, of 1,000 projects or of one. Every third is attached.

    No service runs their backends: a cinder-volume that starts loads every volume of its own.
    """
    sql(f"""
        SET foreign_key_checks = 0;
        INSERT INTO volumes (id, display_name, status, attach_status, project_id, user_id, host,
            availability_zone, volume_type_id, service_uuid, size, bootable, multiattach, deleted, created_at)
        SELECT {ID}, CONCAT('seeded-', seq), IF(seq % 3, 'available', 'in-use'), IF(seq % 3, 'detached', 'attached'),
            {repr(project) if project else "MD5(seq % 1000)"}, MD5(seq % 1000), CONCAT('store', seq % 200, '@lab#lab'),
            'nova', (SELECT id FROM volume_types), (SELECT uuid FROM services WHERE host = 'cinder1@lab'),
            1, FALSE, FALSE, FALSE, UTC_TIMESTAMP() - INTERVAL 30 DAY + INTERVAL seq SECOND
        FROM seq_{first}_to_{last};
        INSERT INTO volume_attachment (id, volume_id, instance_uuid, attach_status, attach_mode, deleted)
        SELECT {ID}, {ID}, {ID}, 'attached', 'rw', FALSE FROM seq_{first}_to_{last} WHERE seq % 3 = 0;
        ANALYZE TABLE volumes, volume_attachment""")


def mark(last: int, every: int) -> set[str]:
    """Give every nth volume a backup status in turn, as stock Cinder stores it, a day ago. Returns their ids."""
    statuses = ", ".join(map(repr, BACKUP_STATUSES))
    sql(f"""
        UPDATE seq_{every}_to_{last}_step_{every} STRAIGHT_JOIN volumes ON id = CONVERT({ID} USING utf8mb3)
        SET status = ELT(1 + seq DIV {every} % 4, {statuses}), previous_status = IF(seq % 3, 'available', 'in-use'),
            backup_status = NULL, backup_status_hold = NULL, backup_status_since = NULL,
            updated_at = UTC_TIMESTAMP() - INTERVAL 1 DAY""")
    return {volume_id(number) for number in range(every, last + 1, every)}


def count(condition: str) -> int:
    return int(sql(f"SELECT COUNT(*) AS n FROM volumes WHERE NOT deleted AND ({condition})")[0]["n"] or 0)


def clear() -> None:
    sql(f"DELETE FROM volume_attachment WHERE id LIKE '%{SUFFIX}'; DELETE FROM volumes WHERE id LIKE '%{SUFFIX}'")


def own_project(cloud: Cloud) -> str:
    return str(cloud.session.get_project_id())
