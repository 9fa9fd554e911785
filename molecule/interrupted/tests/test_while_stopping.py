"""Mishaps in the seconds when a service is stopping, on the cloud that the other tests have upgraded."""

import time
from concurrent.futures import ThreadPoolExecutor

from support import Cloud, Load, lab, observe, on_host
from support.hosts import until
from support.rollout import Playbook, upgrade


def make_stock_and_slow_to_stop(host, seconds, *units):
    """Then a run restarts just these."""
    on_host(host, f"rm /etc/cinder/cinder.conf.d/*.conf && systemctl restart {' '.join(units)}")
    until(lambda: all(observe.processes()[host, unit]["release"] == "26" for unit in units), 60)
    for unit in units:
        directory = f"/run/systemd/system/{unit}.service.d"
        on_host(host, f"mkdir {directory} && cat > {directory}/slow.conf", f"[Service]\nExecStopPost=sleep {seconds}")
    on_host(host, "systemctl daemon-reload")


def wait_until_stopping(run, host, *units):
    states = f"systemctl show -P SubState {' '.join(units)}"
    until(lambda: not run.running or set(on_host(host, states).split()) == {"stop-post"}, 120)
    assert run.running, run.output


def set_server(host, state):
    on_host("infra", "socat - /run/haproxy/admin.sock", f"set server cinder_api/{host} state {state}\n")


def test_a_reload_of_haproxy_does_not_undo_the_drain():
    make_stock_and_slow_to_stop("cinder1", 8, "cinder-api")
    run = Playbook()
    wait_until_stopping(run, "cinder1", "cinder-api")
    on_host("infra", "systemctl reload haproxy")
    time.sleep(0.5)
    with Load(readers=2, volume_users=0, backup_users=0, pause=0.05) as load:
        assert observe.balancer()["cinder1"] == "MAINT"
        run.finish("done")
    on_host("cinder1", "rm -r /run/systemd/system/cinder-api.service.d && systemctl daemon-reload")
    assert not load.failures
    assert observe.balancer()["cinder1"] == "UP"


def test_within_15_s_of_a_power_cut_nothing_of_the_run_is_in_the_way():
    cloud = Cloud()
    volume = cloud.create_volume()
    make_stock_and_slow_to_stop("cinder3", 100, "cinder-volume", "cinder-backup")
    run = Playbook()
    wait_until_stopping(run, "cinder3", "cinder-volume", "cinder-backup")
    # Cinder's own consumers on a dead host would hold requests for minutes, with or without a rollout.
    set_server("cinder3", "maint")
    on_host("cinder3", "systemctl stop cinder-api cinder-scheduler")

    with ThreadPoolExecutor() as threads:
        backup = threads.submit(cloud.start_backup, volume)
        consumers = on_host("infra", "rabbitmqctl list_consumers queue_name arguments").splitlines()
        assert any(line.startswith("cinder-volume.lab@") and "x-priority" in line for line in consumers)
        assert not backup.done()
        cut = time.monotonic()
        lab("stop-host", "cinder3")
        created = threads.submit(Cloud().create_volume)
        try:
            until(lambda: backup.done() and created.done(), cut + 15 - time.monotonic())
        finally:
            print(f"After {time.monotonic() - cut:.1f} s: {backup}, {created}")
    cloud.wait_for_backup(backup.result())
    cloud.delete_volume(created.result())

    assert "cinder3 cannot be reached" in run.finish("failed").report["error"]
    lab("start-host", "cinder3")
    set_server("cinder3", "ready")
    upgrade()
    observe.assert_settled(26, addon=True)
