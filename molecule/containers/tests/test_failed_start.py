"""On the cloud that the other tests have upgraded."""

from support import deployment, observe, on_host
from support.rollout import upgrade

CONFIGURATION = "/etc/kolla/cinder-scheduler/cinder.conf"
BROKEN = "[DEFAULT]\nuse_stderr = false\nlog_dir = /var/log/kolla/cinder\nscheduler_driver = no_such_driver.Driver\n"


def test_the_cause_is_read_from_the_volume_of_logs():
    # Only this scheduler is then stock, so only it restarts.
    on_host("cinder1", "rm /opt/cinder-backup-status/.containers/*/conf.d/*.conf")
    on_host("cinder1", "systemctl restart kolla-cinder_scheduler-container")
    deployment.start_all()
    logs = on_host("cinder1", "podman volume inspect --format '{{.Mountpoint}}' kolla_logs").strip()
    on_host("cinder1", f"mkdir -p -m 777 {logs}/cinder && chmod 755 {logs}")
    on_host("cinder1", f"cp -a {CONFIGURATION} /root/ && cat >> {CONFIGURATION}", BROKEN)
    error = upgrade(expect="failed").report["error"]
    on_host("cinder1", f"cp -a /root/cinder.conf {CONFIGURATION}")
    # Once for the new code, and once for the old.
    _before, *starts = error.split(f"{logs}/cinder/cinder-scheduler.log")
    assert ["No module named 'no_such_driver'" in lines for lines in starts] == [True, True], error
    upgrade()
    observe.assert_settled(26, addon=True)
