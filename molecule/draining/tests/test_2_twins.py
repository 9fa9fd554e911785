"""Every service has the name `shared`, and there is no cluster: charms and Puppet set Cinder up so."""

import pytest

from support import Load, observe, on_host, sql
from support.hosts import until
from support.rollout import Playbook, upgrade

PACKAGES = "/opt/cinder/current/lib/python3.11/site-packages"
DRIVERS = {"cinder/backup/drivers/posix.py": "PosixBackupDriver", "cinder_lab_driver.py": "FileDriver"}
WORKERS = "cinder-scheduler cinder-volume cinder-backup"


def on_each(command):
    for host in observe.hosts():
        on_host(host, command)


@pytest.fixture(scope="module", autouse=True)
def _one_name():
    on_each(
        f"systemctl kill -s KILL {WORKERS}; systemctl stop {WORKERS}; "
        "sed -i '/^cluster =/d; s/^host = .*/host = shared/' /etc/cinder/cinder.conf"
    )
    sql("".join(f"UPDATE {table} SET deleted = 1;" for table in ("backups", "volumes", "services", "clusters")))
    # One at a time, or each would make its own row.
    for host in observe.hosts():
        on_host(host, f"systemctl start {WORKERS}")
        until(lambda: len(sql("SELECT id FROM services WHERE NOT deleted")) == 3, 120)
    until(lambda: len(sql("SELECT id FROM services WHERE NOT deleted AND report_count > 1")) == 3, 120)


def test_a_twin_does_not_answer_for_a_process_without_a_working_driver():
    # Running processes have loaded theirs.
    for file, driver in DRIVERS.items():
        on_each(f"cd {PACKAGES} && cp -a {file} {file}.kept && echo '{driver}.check_for_setup_error = None' >> {file}")
    run = Playbook(start_timeout=30)
    try:
        run.wait_for("did not come up")
    finally:
        for file in DRIVERS:
            on_each(f"cd {PACKAGES} && mv {file}.kept {file}")
    error = run.finish("failed").report["error"]
    assert error.count("did not come up: it reported no working driver") == 2, error
    assert error.count("is back on its old code") == 4, error


def test_twins_are_restarted_with_no_harm_to_each_others_work():
    with Load(volume_users=2, job_timeout=120) as load:
        upgrade()
    print(load.summary())
    assert not load.failures
    observe.assert_settled(26, addon=True)
