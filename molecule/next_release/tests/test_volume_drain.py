"""A clone that reads from a pipe lasts as long as the test likes."""

import time

from support import Cloud, observe, on_host, sql
from support.rollout import Playbook

GRACE_SECONDS = 8
DROP_INS = "/etc/cinder/cinder.conf.d"


def test_a_volume_job_is_awaited_and_one_that_slips_in_outlives_the_graceful_timeout():
    cloud = Cloud()
    source = cloud.create_volume()
    pipe = f"/srv/shared/volumes/volume-{source}"
    # Only cinder1 can take the clone, and only its volume service is stock, so only that one restarts.
    on_host("cinder1", f"rm {DROP_INS}/*.conf {pipe} && mkfifo -m 666 {pipe}")
    on_host("cinder1", rf"printf '[DEFAULT]\ngraceful_shutdown_timeout = {GRACE_SECONDS}\n' > {DROP_INS}/grace.conf")
    for host, verb in (("cinder1", "restart"), ("cinder2", "stop"), ("cinder3", "stop")):
        on_host(host, f"systemctl {verb} cinder-volume")
    clone = cloud.call("POST", "/volumes", {"volume": {"source_volid": source}})["volume"]["id"]
    on_host("cinder1", "timeout 60 sh -c 'until grep -qsx cp /proc/[0-9]*/comm; do sleep 0.2; done'")
    for host in ("cinder2", "cinder3"):
        on_host(host, "systemctl start cinder-volume")
    deadline = time.monotonic() + 60
    while sum(not seen["addon"] for seen in observe.processes().values()) > 1:
        assert time.monotonic() < deadline

    run = Playbook()
    run.wait_for(f"cinder-volume waits for volume {clone}")
    # Hidden from the last idle check, the job is as one that arrived just after it.
    sql(f"UPDATE volumes SET status = 'maintenance' WHERE id = '{clone}'")
    on_host(
        "cinder1", "timeout 60 sh -c 'until systemctl is-active cinder-volume | grep deactivating; do sleep 0.1; done'"
    )
    sql(f"UPDATE volumes SET status = 'creating' WHERE id = '{clone}'")
    time.sleep(2 * GRACE_SECONDS)
    on_host("cinder1", f"timeout 5 sh -c 'echo data > {pipe}'; rm {DROP_INS}/grace.conf")
    run.finish("done")
    assert cloud.volume(clone)["status"] == "available"
    observe.assert_settled(30, addon=True)
