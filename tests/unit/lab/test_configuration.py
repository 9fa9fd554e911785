import configparser
import shlex

import pytest
import yaml

from lab import configure, paths, topology
from lab.__main__ import chosen_options, parser
from lab.options import Options
from lab.shell import LabError


def options(command_line):
    return chosen_options(parser().parse_args(["up", *command_line.split()]))


def cinder_conf(command_line):
    host = topology.CINDER[0]
    configure.host_files(host, options(command_line))
    settings = configparser.ConfigParser()
    settings.read(host.root / "etc/cinder/cinder.conf")
    return settings


@pytest.mark.parametrize(
    "command_line", ["--from 30", "--to 24", "--stop-timeout 0", "--clustered maybe", "--hosts 7", "--layout floppy"]
)
def test_bad_options_are_refused(command_line):
    with pytest.raises(SystemExit):
        options(command_line)


def test_reset_gets_the_options_of_up():
    with pytest.raises(LabError, match="make lab-up"):
        Options.of_running_lab()
    chosen = options("--from 28 --to 29 --clustered no --database galera")
    chosen.save()
    assert Options.of_running_lab() == chosen


@pytest.mark.parametrize(("target", "untested"), [("29", None), ("30", True)])
def test_the_inventory_works_from_any_directory(target, untested):
    configure.access_files(options(f"--to {target}"))
    variables = yaml.safe_load(paths.INVENTORY.read_text())["all"]["vars"]

    assert shlex.split(variables["ansible_ssh_args"]) == ["-F", str(paths.SSH_CONFIG)]
    assert variables["rollout_clouds_file"] == str(paths.CLOUDS)
    assert (variables["rollout_release"], variables.get("rollout_allow_untested_release")) == (target, untested)
    assert paths.CLOUDS.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("command_line", "cluster"), [("", "lab"), ("--clustered no", None)])
def test_clustering(command_line, cluster):
    assert cinder_conf(command_line)["DEFAULT"].get("cluster") == cluster


@pytest.mark.parametrize(
    ("command_line", "sizes"),
    [
        ("--hosts 5", {"cinder_api": 5, "cinder_scheduler": 5, "cinder_volume": 5, "cinder_backup": 5, "haproxy": 1}),
        (
            "--shape spread",
            dict.fromkeys(["cinder_api", "cinder_scheduler", "cinder_volume", "cinder_backup", "haproxy"], 2),
        ),
        ("--shape all-in-one", {"cinder_api": 1, "cinder_scheduler": 1, "cinder_volume": 1}),
    ],
)
def test_the_inventory_has_the_labs_shape(command_line, sizes):
    configure.access_files(options(command_line))
    groups = yaml.safe_load(paths.INVENTORY.read_text())["all"]["children"]
    assert {name: len(group["hosts"]) for name, group in groups.items()} == sizes


def test_a_shape_sets_the_number_of_hosts():
    with pytest.raises(LabError, match="Leave --hosts out"):
        options("--shape spread --hosts 2")


def test_ceph_uses_stock_drivers():
    settings = cinder_conf("--storage ceph")
    assert settings["lab"]["volume_driver"] == "cinder.volume.drivers.rbd.RBDDriver"
    assert settings["DEFAULT"]["backup_driver"] == "cinder.backup.drivers.ceph.CephBackupDriver"


def test_every_unit_stops_as_asked():
    cinder_conf("--kill-mode control-group --stop-timeout 7")
    units = [unit.read_text() for unit in topology.CINDER[0].root.glob("etc/systemd/system/cinder-*.service")]
    assert ["KillMode=control-group\nTimeoutStopSec=7\n" in unit for unit in units] == [True] * 4
