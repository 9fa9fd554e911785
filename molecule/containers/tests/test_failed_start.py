"""On the cloud that the other tests have upgraded."""

from support import observe, on_host
from support.rollout import upgrade

CONFIGURATION = "/etc/kolla/cinder-scheduler/cinder.conf"
BROKEN = "[DEFAULT]\nuse_stderr = false\nlog_dir = /var/log/kolla/cinder\nscheduler_driver = no_such_driver.Driver\n"


def test_the_cause_is_read_from_the_volume_of_logs():
    logs = on_host("cinder1", "podman volume inspect --format '{{.Mountpoint}}' kolla_logs").strip()
    on_host("cinder1", f"systemctl stop kolla-cinder_scheduler-container && mkdir -p -m 777 {logs}/cinder")
    on_host("cinder1", f"chmod 755 {logs} && cp -a {CONFIGURATION} /root/ && cat >> {CONFIGURATION}", BROKEN)
    error = upgrade(expect="failed").report["error"]
    on_host("cinder1", f"cp -a /root/cinder.conf {CONFIGURATION} && systemctl stop kolla-cinder_scheduler-container")
    assert "No module named 'no_such_driver'" in error.partition(f"{logs}/cinder/cinder-scheduler.log")[2]
    upgrade()
    observe.assert_settled(26, addon=True)
