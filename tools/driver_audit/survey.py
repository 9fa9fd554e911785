"""What one release holds that needs a verdict."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from cinder_backup_status import drivers, fit
from driver_audit import status
from driver_audit.source import Function, Release

ENTRIES = (*fit.COPY_METHODS, *drivers.COPY_MAKERS, "extend_volume")
PART_OF_THE_COPY = re.compile(r"get_backup_device|backup_use_temp_snapshot|_get_backup_volume_temp_|_create_temp_")
# Of all that the entries reach, the functions that a verdict on a driver rests on.
DECISIVE = re.compile(r"clone|extend|resize|expand")


class Survey(NamedTuple):
    release: str
    drivers: dict[str, str]  # a digest of each one's ancestry, and of all that its copy and its extend can reach
    findings: dict[str, list[str]]  # for each function, how it uses a status or takes part in the copy
    relied_on: dict[str, set[str]]  # for each driver, its class and its decisive functions
    fingerprints: dict[str, str]  # of every class and function


def site_packages(environment: Path) -> Path:
    return next(environment.glob("lib/python*/site-packages"))


def survey(environment: Path) -> Survey:
    """The release is named by its environment: `cinder-29`."""
    source = Release(site_packages(environment))
    paths = {driver: source.path(driver, ENTRIES) for driver in source.drivers}
    ancestors = {each for driver in source.drivers for each in source.lineage(driver)}
    findings = {name: uses for name, function in source.functions.items() if (uses := status.uses(function))}
    for name, function in source.functions.items():
        if function.owner in ancestors and PART_OF_THE_COPY.match(function.name):
            findings.setdefault(name, []).append("is named as a part of the copy")
    return Survey(
        release=environment.name.rpartition("-")[2],
        drivers={driver: _digest(source.lineage(driver), path) for driver, path in paths.items()},
        findings=findings,
        relied_on={
            driver: {driver, *(each.qualified for each in path if _is_decisive(each, source.lineage(driver)))}
            for driver, path in paths.items()
        },
        fingerprints={
            **{name: fit.fingerprint([node]) for name, node in source.classes.items()},
            **{name: function.fingerprint for name, function in source.functions.items()},
        },
    )


def _is_decisive(function: Function, lineage: list[str]) -> bool:
    return bool(DECISIVE.search(function.name)) or (function.owner in lineage and function.name in ENTRIES)


def _digest(lineage: list[str], path: set[Function]) -> str:
    code = sorted((function.qualified, function.fingerprint) for function in path)
    return hashlib.sha256(repr((lineage, code)).encode()).hexdigest()[:10]
