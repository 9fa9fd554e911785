"""Up to the unpin step. The volumes made here are looked at again once the rollout has finished."""

from support import Cloud, Load, Nova, observe, on_host, sql, write_random
from support.rollout import Playbook, upgrade


def test_stage_installs_the_release_and_restarts_nothing():
    before = observe.processes()
    upgrade("--tags", "stage", expect="partial")
    assert observe.processes() == before
    for host in observe.HOSTS:
        assert on_host(host, "/opt/cinder/releases/26/bin/cinder-manage --version 2>&1").split()[-1].startswith("26.")


def test_the_mixed_fleet_is_pinned_and_keeps_serving():
    cloud = Cloud()
    failed = cloud.create_volume(name="failed-earlier")
    Nova(cloud).attach(failed)
    sql(f"UPDATE volumes SET status = 'error_backing-up' WHERE id = '{failed}'")
    with Load() as load:
        canary = upgrade(max_waves=1, expect="paused")
        assert observe.pins()["cinder-volume"] == ("3.19", "1.39")
        moved = observe.processes()
        assert len({host for (host, _binary), seen in moved.items() if seen["release"] == "26"}) == 1
        assert set(observe.balancer().values()) == {"UP"}
        assert "would not end by rollout_deadline" in upgrade(deadline="30s", expect="paused").output
        assert observe.processes() == moved
        result = upgrade(hold=True, expect="held")
    print(load.summary())
    assert not load.failures
    assert result.skipped_tasks == []
    assert "prove wave 1 of 3 (canary)" in canary.output
    assert result.report["can_roll_back"]
    assert "MariaDB" in result.report["database_server"]
    assert {row["v"] for row in sql("SELECT rpc_current_version v FROM services WHERE host LIKE '%@lab'")} == {"3.20"}
    assert observe.caps() == {"3.19"}

    host, path = result.report["dump"].split(":")
    assert on_host(host, f"stat -c %a {path}").strip() == "600"
    assert failed in on_host(host, f"zcat {path}")


def test_status_calls_a_pin_without_a_run_drift():
    result = Playbook("status").finish()
    assert result.code != 0
    assert "A pin is left over" in result.output


def test_a_backup_begun_behind_the_shut_gate_is_in_the_old_form():
    cloud = Cloud()
    volume = cloud.create_volume(name="backing-up-at-the-gate")
    Nova(cloud).attach(volume)
    write_random(volume, 480)
    cloud.wait_until_copying(cloud.start_backup(volume))
    assert sql(f"SELECT status, backup_status FROM volumes WHERE id = '{volume}'") == [
        {"status": "backing-up", "backup_status": None}
    ]
