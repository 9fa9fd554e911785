"""A clone that reads from a pipe lasts as long as the test likes."""

import time

from lab.options import Options
from support import Cloud, observe, on_host, sql
from support.hosts import until
from support.rollout import Playbook

GRACE_SECONDS = 8
DROP_INS = "/etc/cinder/cinder.conf.d"


def stop_with_a_job_that_slipped_in(cloud):
    """Returns the run, the clone, and the command that lets the clone end."""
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
    until(lambda: sum(not seen["addon"] for seen in observe.processes().values()) == 1, 60)

    run = Playbook()
    run.wait_for(f"cinder-volume waits for volume {clone}")
    # Hidden from the last idle check, the job is as one that arrived just after it.
    sql(f"UPDATE volumes SET status = 'maintenance' WHERE id = '{clone}'")
    on_host(
        "cinder1", "timeout 60 sh -c 'until systemctl is-active cinder-volume | grep deactivating; do sleep 0.1; done'"
    )
    sql(f"UPDATE volumes SET status = 'creating' WHERE id = '{clone}'")
    return run, clone, f"timeout 5 sh -c 'echo data > {pipe}'; rm {DROP_INS}/grace.conf"


def test_a_job_that_slips_in_outlives_the_graceful_timeout_and_the_database_while_others_are_served():
    cloud = Cloud(job_timeout=30)
    run, clone, let_it_end = stop_with_a_job_that_slipped_in(cloud)
    began = time.monotonic()
    time.sleep(GRACE_SECONDS)
    on_host("infra", "systemctl stop mariadb && sleep 2 && systemctl start mariadb")
    time.sleep(max(0, began + 42 - time.monotonic()))
    # The stopping service is still one of the three consumers of the cluster's queue.
    for _ in range(4):
        cloud.create_volume()
    on_host("cinder1", let_it_end)
    run.finish("done")
    assert cloud.volume(clone)["status"] == "available"
    observe.assert_settled(Options.of_running_lab().target, addon=True)


def test_a_frozen_parent_is_thawed_though_the_task_that_froze_it_is_killed():
    cloud = Cloud()
    run, clone, let_it_end = stop_with_a_job_that_slipped_in(cloud)
    parent = on_host("cinder1", "systemctl show -P MainPID cinder-volume").strip()
    until(lambda: on_host("cinder1", f"ps -o state= -p {parent}").strip() == "T", 2 * GRACE_SECONDS)
    [task] = on_host("cinder1", "lslocks -n -o PID,PATH | awk '$2 == \"/run/systemd\" {print $1}'").split()
    on_host("cinder1", f"kill -KILL {task}")
    run.finish("failed")
    time.sleep(GRACE_SECONDS)
    on_host("cinder1", let_it_end)
    cloud.wait_for_volume(clone, status="available")
    until(lambda: observe.processes()["cinder1", "cinder-volume"]["addon"], 30)
    assert Playbook().finish().code == 0
    observe.assert_settled(Options.of_running_lab().target, addon=True)
