"""Fails if a test that passes on stock fails with the add-on, unless differences.py explains it."""

import json
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from cinder_suite.differences import EXPLAINED

UNIT = """
    backup.test_backup backup.test_backup_messages attachments.test_attachments_api attachments.test_attachments_manager
    api.contrib.test_backups api.contrib.test_admin_actions api.contrib.test_volume_actions
    api.contrib.test_volume_unmanage api.v3.test_volumes api.v3.test_attachments api.v3.test_backups
    api.openstack.test_wsgi api.test_versions volume.test_volume volume.test_connection volume.test_driver
    objects.test_volume objects.test_backup objects.test_service scheduler.test_scheduler scheduler.test_host_manager
    group.test_groups_api test_volume_transfer
"""
FUNCTIONAL = "test_volumes test_groups test_extensions"
MODULES = [f"cinder.tests.unit.{name}" for name in UNIT.split()]
MODULES += [f"cinder.tests.functional.{name}" for name in FUNCTIONAL.split()]


def run(mode, scratch):
    file = scratch / f"{mode}.json"
    log = scratch / f"{mode}.log"
    with log.open("w") as output:
        command = [sys.executable, "-m", "cinder_suite.run", mode, file, *MODULES]
        if subprocess.run(command, stdout=output, stderr=output, check=False).returncode:
            sys.exit(log.read_text())
    outcomes = json.loads(file.read_text())
    print(f"{mode}:", ", ".join(f"{len(tests)} {outcome}" for outcome, tests in outcomes.items()), flush=True)
    return outcomes


def main():
    # The tests look for etc/ beside the package, as in a checkout.
    etc = Path(sysconfig.get_path("purelib")) / "etc"
    if not etc.exists():
        etc.symlink_to(Path(sys.prefix) / "etc")
    unexplained = 0
    with tempfile.TemporaryDirectory() as scratch:
        stock = run("stock", Path(scratch))
        for test in stock["failed"]:
            print(f"  {test}")
        for mode in ("shut", "open"):
            outcomes = run(mode, Path(scratch))
            for test in sorted(set(stock["passed"]) - set(outcomes["passed"])):
                reason = EXPLAINED.get(test.rpartition(".")[2])
                print(f"  {test}: {reason or outcomes['failed'].get(test, 'did not run')}")
                unexplained += reason is None
    sys.exit(bool(unexplained) or not stock["passed"])


main()
