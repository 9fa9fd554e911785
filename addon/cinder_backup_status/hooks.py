"""Every place where the add-on reaches into Cinder, and the check that each is as the add-on expects.

No other module replaces anything of Cinder's. A wrapper takes the stock function, then that function's arguments.
"""

from __future__ import annotations

import functools
import importlib
import inspect
import logging
import os
import pkgutil
import types
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from cinder import objects

import cinder_backup_status
from cinder_backup_status import model, rules

LOG = logging.getLogger(__name__)

DB = f"{model.PACKAGE}.api"
BACKUP_MANAGER = "cinder.backup.manager:BackupManager"
CEPH = "cinder.backup.drivers.ceph:CephBackupDriver"
POSIX = "cinder.backup.drivers.posix:PosixBackupDriver"
VOLUMES_API = "cinder.api.v3.volumes:VolumeController"


class Hook(NamedTuple):
    target: str
    wrapper: str | None  # in this package; None for code that is only relied on
    uses: str = ""  # the names that the target's code must mention, for the add-on to be in its path


EVERYWHERE = (
    Hook("cinder.objects.volume:Volume._from_db_object", "volumes:from_db_object"),
    Hook("cinder.objects.volume:Volume.save", None, "volume_update"),
    Hook(f"{DB}:conditional_update", None, "_conditional_update"),
    Hook(f"{DB}:_conditional_update", "volumes:conditional_update", "get_filter"),
    Hook(f"{DB}:volume_update", "writes:volume_update"),
    Hook(f"{DB}:volume_attached", "writes:volume_attached", "status"),
    Hook(f"{DB}:volume_detached", "writes:volume_detached", "status"),
    Hook(f"{DB}:get_engine", None, "main_context_manager"),
)
HEARTBEAT = Hook("cinder.objects.service:Service.save", "restarts:service_save", "service_update")

HOOKS = {
    "cinder-api": (
        *EVERYWHERE,
        Hook("cinder.api.openstack.wsgi:Request.set_api_version_request", "api:set_api_version_request"),
        Hook("cinder.api.openstack.wsgi:Resource._process_stack", "api:process_stack", "dispatch"),
        Hook("cinder.api.openstack.wsgi:Resource.dispatch", "api:dispatch"),
        Hook("cinder.api.v3.views.volumes:ViewBuilder.summary", "api:summary"),
        Hook("cinder.api.v3.views.volumes:ViewBuilder.detail", "api:detail"),
        Hook("cinder.api.v3.views.volumes:ViewBuilder._get_volume_status", None, "get status"),
        Hook(f"{VOLUMES_API}._get_volumes", None, "_process_volume_filtering get_all filters sort_keys"),
        Hook(f"{VOLUMES_API}._process_volume_filtering", "api:process_volume_filtering"),
        Hook("cinder.api.v3.attachments:AttachmentsController.delete", None),
        Hook("cinder.volume.api:API.get_all", "api:get_all"),
        Hook("cinder.volume.api:API.calculate_resource_count", "api:calculate_resource_count"),
        Hook("cinder.context:RequestContext.authorize", "refusals:authorize"),
        Hook("cinder.api.v3.attachments:AttachmentsController.complete", None, "get_by_id authorize COMPLETE_POLICY"),
        Hook("cinder.volume.api:API.attachment_update", None, "authorize UPDATE_POLICY"),
        Hook("cinder.volume.api:API.initialize_connection", None, "authorize INITIALIZE_POLICY"),
        Hook("cinder.volume.api:API.attach", None, "authorize ATTACH_POLICY"),
        Hook("cinder.volume.api:API.reimage", "refusals:reimage", "conditional_update"),
        Hook("cinder.group.api:API._validate_remove_volumes", None, "status"),
        Hook("cinder.backup.api:API.reset_status", "claims:reset_status", "host"),
        Hook("cinder.backup.api:API.create", "claims:create", "volume_update previous_status create"),
        Hook("cinder.backup.api:API.restore", "claims:restore", "volume_update restore_volume_id save"),
        Hook("cinder.objects.backup:Backup.create", None, "backup_create"),
        Hook("cinder.objects.backup:Backup.save", None, "backup_update"),
        Hook(f"{DB}:backup_create", "claims:backup_create", "id"),
        Hook(f"{DB}:backup_update", "claims:backup_update"),
        Hook("cinder.group.api:API.delete", None, "volumes_update"),
        Hook(f"{DB}:volumes_update", "writes:volumes_update"),
        Hook("cinder.rpc:RPCAPI.__init__", None, "determine_obj_version_cap determine_rpc_version_cap client"),
        Hook("cinder.rpc:RPCAPI.determine_rpc_version_cap", None, "LAST_RPC_VERSIONS get_minimum_rpc_version"),
        Hook("cinder.rpc:RPCAPI.determine_obj_version_cap", None, "LAST_OBJ_VERSIONS get_minimum_obj_version"),
        Hook("cinder.policy:init", None, "_ENFORCER"),
    ),
    "cinder-scheduler": (
        *EVERYWHERE,
        HEARTBEAT,
        Hook("cinder.scheduler.manager:SchedulerManager.__init__", "restarts:scheduler_init"),
        Hook("cinder.scheduler.manager:SchedulerManager.create_backup", "jobs:schedule_backup", "volume_update"),
        Hook("cinder.scheduler.host_manager:HostManager.get_backup_host", "scheduling:get_backup_host", "get_az"),
        Hook("cinder.scheduler.host_manager:HostManager._list_backup_services", "scheduling:list_backup_services"),
    ),
    "cinder-volume": (
        *EVERYWHERE,
        HEARTBEAT,
        Hook("cinder.volume.manager:VolumeManager.__init__", "restarts:volume_init", "driver configuration"),
        Hook("cinder.volume.manager:VolumeManager.get_backup_device", "devices:get_backup_device", "continue_backup"),
        Hook("cinder.backup.rpcapi:BackupAPI.continue_backup", "devices:hand_over"),
        Hook("cinder.objects.volume:Volume._obj_from_primitive", "volumes:from_primitive"),
        Hook("cinder.volume.driver:BaseVD._get_backup_volume_temp_volume", None, "previous_status temp_volume_id"),
        Hook("cinder.volume.driver:BaseVD._get_backup_volume_temp_snapshot", None, "previous_status temp_snapshot_id"),
    ),
    "cinder-backup": (
        *EVERYWHERE,
        HEARTBEAT,
        Hook(f"{BACKUP_MANAGER}.__init__", "restarts:backup_init"),
        Hook(f"{BACKUP_MANAGER}.create_backup", "jobs:create_backup", "volume_update service"),
        Hook(f"{BACKUP_MANAGER}.continue_backup", "jobs:continue_backup", "volume_update _finish_backup"),
        Hook(f"{BACKUP_MANAGER}._finish_backup", "jobs:finish_backup", "volume_update"),
        Hook(f"{BACKUP_MANAGER}.restore_backup", "jobs:restore_backup", "volume_update save"),
        Hook(f"{BACKUP_MANAGER}._cleanup_one_backup", "restarts:cleanup_one_backup", "_cleanup_one_volume"),
        Hook(f"{BACKUP_MANAGER}._cleanup_one_volume", None, "volume_update"),
        Hook(f"{CEPH}._backup_rbd", None, "create_snap _rbd_diff_transfer src_snap"),
        Hook(f"{CEPH}._rbd_diff_transfer", "devices:rbd_diff_transfer"),
        Hook(f"{CEPH}.backup", None, "_backup_rbd _full_backup"),
        Hook(f"{CEPH}._full_backup", "devices:ceph_full_backup"),
        Hook(f"{BACKUP_MANAGER}._detach_device", None, "remove_export"),
        Hook("cinder.volume.rpcapi:VolumeAPI.remove_export", "jobs:remove_export"),
        Hook(f"{POSIX}.get_object_writer", "slow_storage:file_operation", "open"),
        Hook(f"{POSIX}.get_object_reader", "slow_storage:file_operation", "open"),
        Hook(f"{POSIX}.get_container_entries", "slow_storage:file_operation"),
        Hook(f"{POSIX}.delete_object", "slow_storage:file_operation"),
        Hook("cinder.backup.chunkeddriver:ChunkedBackupDriver._restore_v1", "slow_storage:restore_chunks"),
    ),
}

_installed: set[Hook] = set()


def load(binary: str) -> None:
    """Puts the add-on into this process, or raises before changing anything."""
    if found := problems([binary]):
        raise cinder_backup_status.Error(f"cinder-backup-status does not fit this Cinder. {' '.join(found)}")
    if not _installed:
        _extend_volume()
        # Kept open for life: /proc/PID/fd then shows which build this process runs.
        os.open(cinder_backup_status.__file__, os.O_RDONLY)
    for hook in HOOKS[binary]:
        if hook not in _installed and hook.wrapper:
            _wrap(hook.target, _wrapper(hook))
        _installed.add(hook)
    LOG.info("Loaded cinder-backup-status %s for %s.", cinder_backup_status.__version__, binary)


def problems(binaries: Iterable[str]) -> list[str]:
    """Judges by structure, not by version number."""
    importlib.import_module("cinder.common.config")
    objects.register_all()
    if not _installed and _has_own_field():
        return ["This Cinder has a backup_status of its own. Remove the add-on before upgrading to it."]
    found = []
    for hook in dict.fromkeys(hook for binary in binaries for hook in HOOKS[binary] if hook not in _installed):
        try:
            problem = _misfit(hook)
        except (ImportError, AttributeError, ValueError) as error:
            problem = f"cannot be found ({error})"
        if problem:
            found.append(f"{hook.target} {problem}. Use a build of the add-on that supports this Cinder.")
    return found


def register_policy(rule: Any) -> None:
    from cinder import policy

    policy.init()
    if rule.name not in policy._ENFORCER.registered_rules:
        policy._ENFORCER.register_default(rule)


def _has_own_field() -> bool:
    known = importlib.import_module("cinder.objects.fields").VolumeStatus.ALL
    names = [*objects.Volume.fields, *objects.Volume.model.__table__.columns.keys()]
    return "backup_status" in names or not set(rules.BACKUP_STATUSES) <= set(known)


def _extend_volume() -> None:
    for name, attribute in model.additions(objects.Volume.model.__table__):
        setattr(objects.Volume.model, name, attribute)
    objects.Volume.model.__getitem__ = pkgutil.resolve_name(f"{__package__}.volumes:item")
    objects.Volume.backup_status = property(pkgutil.resolve_name(f"{__package__}.volumes:backup_status"))


def _wrapper(hook: Hook) -> Callable[..., Any]:
    return pkgutil.resolve_name(f"{__package__}.{hook.wrapper}")


def _locate(target: str) -> tuple[Any, str, Any]:
    """The class or module that holds the target, its name there, and the function or class method itself."""
    module, _colon, path = target.partition(":")
    holder, _dot, name = path.rpartition(".")
    owner = pkgutil.resolve_name(f"{module}:{holder}")
    return owner, name, inspect.getattr_static(owner, name)


def _misfit(hook: Hook) -> str | None:
    found = _locate(hook.target)[2]
    stock = inspect.unwrap(getattr(found, "__func__", found))
    if missing := set(hook.uses.split()) - _mentions(stock.__code__):
        return f"no longer uses {', '.join(sorted(missing))}"
    if hook.wrapper is None:
        return None
    taken, given = inspect.getfullargspec(_wrapper(hook)), inspect.getfullargspec(stock)
    expected, actual = taken.args[1:], given.args
    if given.varargs and not actual:
        return None  # behind a decorator that hides the signature
    if (actual[: len(expected)] if taken.varargs else actual + given.kwonlyargs) != expected:
        return f"takes ({', '.join(actual)}), not ({', '.join(expected)})"
    return None


def _mentions(code: Any) -> set[str]:
    """The attribute names, keywords and strings in compiled code."""
    if isinstance(code, types.CodeType):
        return {*code.co_names, *_mentions(code.co_consts)}
    if isinstance(code, tuple):
        return set().union(*map(_mentions, code))
    return {code} if isinstance(code, str) else set()


def _wrap(target: str, wrapper: Callable[..., Any]) -> None:
    owner, name, found = _locate(target)
    stock = getattr(found, "__func__", found)

    @functools.wraps(stock)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return wrapper(stock, *args, **kwargs)

    setattr(owner, name, classmethod(wrapped) if isinstance(found, classmethod) else wrapped)
