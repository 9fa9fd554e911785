"""Which holds a driver gets. The classes are Cinder's own; only their storage is the harness's."""

import contextlib
import importlib
import pkgutil
import types
from unittest import mock

import pytest
from harness.driver import FileDriver

BEFORE_COPY, COPYING = "get_backup_device", "continue_backup"
LVM = "cinder.volume.drivers.lvm:LVMVolumeDriver"
RBD = "cinder.volume.drivers.rbd:RBDDriver"
NFS = "cinder.volume.drivers.nfs:NfsDriver"
HELD = ("volume", "volume", "volume")


def real(name):
    return pkgutil.resolve_name(name if name.startswith("cinder.") else f"cinder.volume.drivers.{name}")


def derived(name, *methods, called="SiteDriver"):
    """Each method does just what the one that it overrides does."""
    base = real(name) if isinstance(name, str) else name
    members = {method: lambda self, *args, _method=method: getattr(base, _method)(self, *args) for method in methods}
    return type(base)(called, (base,), {"__module__": "site", **members})


def bare(cls, **options):
    with mock.patch.object(cls, "__abstractmethods__", frozenset()):
        driver = object.__new__(cls)
    driver.configuration = types.SimpleNamespace(**{"rbd_max_clone_depth": 5, **options})
    return driver


def holds(cls, **options):
    from cinder_backup_status import drivers

    return tuple(drivers.rules_for(bare(cls, **options)))


@pytest.fixture
def serve(cloud):
    """Puts a driver of this class behind the cloud's backend, on the harness's files."""
    from cinder.volume import driver as base

    files = cloud.volume_manager.driver
    base.BaseVD.__init__(like := bare(FileDriver), configuration=files.configuration)
    with contextlib.ExitStack() as stack:

        def swap(cls):
            driver = bare(cls)
            vars(driver).update({**vars(like), **vars(files)})
            vars(driver).update({name: getattr(files, name) for name in vars(FileDriver) if not name.startswith("_")})
            stack.enter_context(mock.patch.object(files.configuration, "rbd_max_clone_depth", 5, create=True))
            stack.enter_context(mock.patch.object(cloud.volume_manager, "driver", driver))
            cloud.heartbeat()

        yield swap
    cloud.heartbeat()


@pytest.mark.parametrize(
    "make",
    [
        lambda: real("ceph.rbd_iscsi:RBDISCSIDriver"),
        lambda: derived(RBD, "get_backup_device"),
        lambda: derived(LVM, "get_backup_device"),
        lambda: derived(FileDriver, "_get_backup_volume_temp_volume"),
        lambda: derived(FileDriver, "get_backup_device", called="LVMVolumeDriver"),
    ],
    ids=["RBD over iSCSI", "RBD, overridden", "LVM, overridden", "a part of the copy", "a namesake"],
)
def test_no_attach_before_a_copy_that_is_not_known_to_be_made(cloud, serve, make):
    volume = cloud.volume(attached=True)
    serve(make())
    assert cloud.try_backup(volume).status_int == 202
    assert cloud.stored(volume) == ("backing-up", "backing-up")
    assert cloud.try_live_migrate(volume).status_int == 400


@pytest.mark.parametrize(
    ("name", "snapshot", "answer"),
    [
        ("hitachi.hbsd_fc:HBSDFCDriver", False, 400),  # it takes a snapshot whatever the option says
        ("ibm.storwize_svc.storwize_svc_fc:StorwizeSVCFCDriver", True, 400),
        ("ibm.storwize_svc.storwize_svc_fc:StorwizeSVCFCDriver", False, 400),
        ("inspur.instorage.instorage_fc:InStorageMCSFCDriver", True, 400),
        (None, True, 400),
        (None, False, 202),
        (LVM, True, 400),
        (LVM, False, 202),
        (RBD, True, 202),
    ],
)
def test_extend_over_a_copy_only_where_it_is_known_to_work(cloud, serve, configure, name, snapshot, answer):
    configure("backup_use_temp_snapshot", snapshot, "backend_defaults")
    volume = cloud.volume(attached=True)
    if name:
        serve(real(name))
    cloud.start_backup(volume, until=COPYING)
    assert (cloud.bus.errors, cloud.stored(volume)) == ([], ("in-use", "backing-up"))
    assert cloud.try_extend(volume).status_int == answer


def test_each_of_cinders_drivers_gets_its_verdict(cloud):
    """So the audit, which imports nothing, sees the classes and functions that Python does."""
    from cinder.volume import driver, drivers

    from cinder_backup_status import audited, fit

    for module in pkgutil.walk_packages(drivers.__path__, f"{drivers.__name__}.", onerror=lambda _name: None):
        with contextlib.suppress(ImportError):  # a vendor's library
            importlib.import_module(module.name)
    classes = [driver.BaseVD]
    for each in classes:
        classes += filter(fit.in_cinder, each.__subclasses__())
    found = {fit.qualified(each): holds(each) for each in classes}
    assert len(found) > 100
    assert found == {name: audited.HOLDS.get(name) for name in found}


@pytest.mark.parametrize(
    ("parent", "overridden", "expected"),
    [
        ("cinder.volume.driver:VolumeDriver", ["create_cloned_volume", "create_snapshot"], ("size", "nothing", "size")),
        ("san.san:SanISCSIDriver", ["create_cloned_volume"], ("size", "nothing", "size")),
        (LVM, ["get_volume_stats"], ("size", "nothing", "size")),
        (RBD, [], ("size", "nothing", "size")),
        (NFS, [], ("volume", "size", "volume")),
        (LVM, ["create_cloned_volume"], HELD),
        (LVM, ["create_snapshot"], HELD),
        (LVM, ["backup_use_temp_snapshot"], HELD),
        (LVM, ["_create_temp_cloned_volume"], HELD),
        (RBD, ["initialize_connection"], HELD),
    ],
)
def test_a_driver_from_outside_cinder(cloud, parent, overridden, expected):
    assert holds(derived(parent, *overridden)) == expected


def test_a_driver_with_two_of_cinders_as_bases_gets_the_stricter_of_each(cloud):
    assert holds(type("Both", (real(LVM), real(NFS)), {})) == ("volume", "size", "volume")


def test_rbd_that_copies_the_live_image_is_held_before_the_copy(cloud):
    assert holds(real(RBD)) == ("size", "nothing", "nothing")
    assert holds(real(RBD), rbd_max_clone_depth=0) == ("volume", "nothing", "nothing")


def test_a_method_that_was_replaced_at_run_time_is_held_and_logged_once(cloud, caplog):
    with mock.patch.object(real("cinder.volume.driver:BaseVD"), "_create_temp_snapshot", lambda *_: None):
        assert holds(real(LVM)) == holds(real(LVM)) == HELD
    [warning] = caplog.messages
    assert LVM in warning and "<lambda> is not code that the add-on was tested with" in warning
