"""The tests run in order, on one cloud."""

import json

import pytest

from lab import cgroups, topology
from lab.layouts import containers
from lab.shell import wait_for
from support import Cloud, Load, Nova, checksum, deployment, lab, observe, on_host, sql, write_random
from support.rollout import rollback, upgrade

SERVICES = ("api", "scheduler", "volume", "backup")
NAMES = " ".join(f"cinder_{service}" for service in SERVICES)


def inspect(host):
    return dict(zip(SERVICES, json.loads(on_host(host, f"podman container inspect {NAMES}"))))


def unordered(value):
    return sorted(value, key=json.dumps) if isinstance(value, list) else value


def settings():
    """All that a deployment chose for the containers, but for the image."""
    return {
        (host, service): (
            {key: unordered(value) for key, value in found["HostConfig"].items() if key not in ("Binds", "LogConfig")},
            # podman copies the options from the filesystem that the source is on at that moment.
            unordered([{**mount, "Options": None} for mount in found["Mounts"]]),
            {key: found["Config"][key] for key in ("User", "Entrypoint", "Cmd", "Healthcheck", "StopTimeout")},
            sorted(entry for entry in found["Config"]["Env"] if entry.startswith("KOLLA")),
            found["BoundingCaps"],
            on_host(host, f"readlink /proc/1/ns/ipc /proc/{found['State']['Pid']}/ns/ipc | uniq | wc -l"),
        )
        for host in observe.hosts()
        for service, found in inspect(host).items()
    }


def releases():
    return {place: seen["release"] for place, seen in observe.processes().items()}


@pytest.fixture(scope="module")
def deployed():
    return settings()


def test_a_tag_that_cannot_be_pulled_changes_nothing(deployed):
    before = observe.processes()
    assert "cinder-api:misspelt is not on this host" in upgrade(image_tag="misspelt", expect="failed").report["error"]
    assert observe.processes() == before
    assert observe.pins() == {}


def test_held_and_rolled_back_under_load(deployed):
    with Load(backup_users=2) as load:
        held = upgrade(hold=True, expect="held")
        assert {(seen["release"], bool(seen["addon"])) for seen in observe.processes().values()} == {("26", True)}
        back = rollback()
    print(f"{load.summary()}; held after {held.report['seconds']} s, back after {back.report['seconds']} s")
    assert not load.failures
    assert list(held.report["layouts"].values()) == [{"layout": "containers", "preset": "kolla"}] * 3
    observe.assert_settled(25, addon=False)
    assert settings() == deployed
    assert deployment.variables(back.directory / "rollout-cinder.yml") == {"cinder_tag": "25-lab"}

    host, dump = held.report["dump"].split(":")
    assert not on_host(host, "command -v mysqldump mariadb-dump || true")
    assert "CREATE TABLE `volumes`" in on_host(host, f"zcat {dump}")
    for host in observe.hosts():  # As a container exits when the engine kills it.
        assert "status=137" not in on_host(host, "journalctl --unit 'kolla-*' --output cat")


def test_a_busy_container_is_kept_and_a_swap_that_a_reboot_cuts_is_finished():
    cloud = Cloud(job_timeout=300)
    volume = cloud.create_volume()
    Nova(cloud).attach(volume)
    write_random(volume, 400)
    backup = cloud.start_backup(volume)
    cloud.wait_until_copying(backup)
    host = sql(f"SELECT host FROM backups WHERE id = '{backup}'")[0]["host"]
    upgrade(drain_timeout=3, expect="waiting")
    assert [place for place, release in releases().items() if release == "25"] == [(host, "cinder-backup")]
    cloud.wait_for_backup(backup)
    assert checksum(cloud.restore(backup), 400) == checksum(volume, 400)

    # The old container is gone, and the new one does not have its name yet.
    on_host(host, "systemctl stop kolla-cinder_backup-container && podman rm cinder_backup")
    on_host(host, "systemd-run --on-active=1 --timer-property=AccuracySec=0.1 systemctl poweroff")
    wait_for("the host to halt", lambda: not cgroups.processes(topology.BY_NAME[host]))
    lab("start-host", host)
    on_host(host, "podman start mariadb")
    deployment.start_all()
    assert set(releases().values()) == {"26"}


def test_finished_and_kept_by_the_next_deployment_run():
    with Load(backup_users=2) as load:
        result = upgrade()
    print(load.summary())
    assert not load.failures
    file = result.directory / "rollout-cinder.yml"
    assert str(file) in result.output

    # Kolla-Ansible makes a container anew when its image or its volumes differ from the variables.
    wanted = deployment.variables(file, cinder_extra_volumes=[])
    rolled, host = settings(), topology.BY_NAME["cinder1"]
    deployment.stop(host)
    on_host(host.name, f"podman rm {NAMES}")
    for service in SERVICES:
        containers.create(host, service, wanted["cinder_tag"], wanted[f"cinder_{service}_extra_volumes"])
    deployment.start_all()
    assert settings() == rolled
    observe.assert_settled(26, addon=True)
    upgrade(expect="unchanged")
    for name in observe.hosts():
        assert sorted(on_host(name, "podman ps --all --format '{{.Names}}'").split()) == sorted(
            [*NAMES.split(), "mariadb"]
        )
