"""What a backup holds of its volume on each volume driver. What is not known to be safe is held."""

from __future__ import annotations

import functools
import inspect
import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

from cinder_backup_status import audited, fit
from cinder_backup_status.rules import NOTHING, SIZE, VOLUME

LOG = logging.getLogger(__name__)

ROOT = "cinder.volume.driver:BaseVD"
RBD = "cinder.volume.drivers.rbd:RBDDriver"
# What the copy asks of the storage. Every driver writes these, where hardly any has a fit.COPY_METHODS of its own.
COPY_MAKERS = ("create_cloned_volume", "create_snapshot")
LOOSEST_FIRST = (NOTHING, SIZE, VOLUME)


class Driver(NamedTuple):
    """What a backup holds of an in-use volume, at each stage, on one kind of volume driver."""

    before_copy: str
    over_clone: str
    over_snapshot: str


HELD = Driver(VOLUME, VOLUME, VOLUME)
# The most that a driver from outside Cinder gets. Many arrays cannot extend a volume that has a snapshot.
OUT_OF_TREE = Driver(SIZE, NOTHING, SIZE)


def rules_for(driver: Any) -> Driver:
    lineage = type(driver).__mro__
    roots = tuple(each for each in lineage if fit.qualified(each) == ROOT)
    in_tree = [each for each in lineage if fit.in_cinder(each) and issubclass(each, roots)]
    if doubt := _doubt(driver, in_tree):
        _warn_once(fit.qualified(type(driver)), doubt)
        return HELD
    nearest = (each for each in in_tree if not any(each in other.__bases__ for other in in_tree))
    holds = [Driver(*audited.HOLDS[fit.qualified(each)]) for each in nearest]
    if type(driver) not in in_tree:
        holds.append(OUT_OF_TREE)
    if RBD in map(fit.qualified, in_tree) and driver.configuration.rbd_max_clone_depth <= 0:
        holds.append(Driver(VOLUME, NOTHING, NOTHING))  # it then copies the live image
    return Driver(*(max(stage, key=LOOSEST_FIRST.index) for stage in zip(*holds)))


def _doubt(driver: object, in_tree: list[type]) -> str | None:
    """Why the audit of Cinder's drivers does not speak for this one."""
    if not in_tree:
        return f"it does not derive from {ROOT}"
    names = list(map(fit.qualified, in_tree))
    for name in names:
        if name not in audited.HOLDS:
            return f"{name} has not been audited"
    for name in _definitions([driver, *type(driver).__mro__], fit.COPY_METHODS):
        if not fit.is_tested(name):
            return f"{name} is not code that the add-on was tested with"
    # Which connection RBD offers decides whether the Ceph backup driver takes its snapshot.
    makers = [*COPY_MAKERS, *(["initialize_connection"] if RBD in names else [])]
    for method in makers:
        owners = [each for each in type(driver).__mro__ if method in vars(each)]
        replaces_a_vendors = any(each.__module__.startswith("cinder.volume.drivers.") for each in owners)
        if replaces_a_vendors and not fit.in_cinder(owners[0]):
            return f"{fit.qualified(owners[0])} overrides {method}"
    return None


def _definitions(holders: Iterable[object], methods: Iterable[str]) -> list[str]:
    """Named by what is there now, so that a function that was put in another's place does not pass for it."""
    found = (inspect.unwrap(vars(each)[method]) for each in holders for method in methods if method in vars(each))
    return [f"{getattr(each, '__module__', '')}:{getattr(each, '__qualname__', type(each).__name__)}" for each in found]


@functools.cache
def _warn_once(driver: str, doubt: str) -> None:
    LOG.warning("Backups on %s hold their volume to the end, as on stock Cinder, because %s.", driver, doubt)
