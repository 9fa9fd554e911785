"""A mishap while a service is stopping, on the cloud that the other tests have upgraded."""

import time

from support import Load, observe, on_host
from support.hosts import until
from support.rollout import Playbook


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
