"""Loading, the fit check, and Cinder's own commands, each in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

from harness.cloud import DROP_IN

import cinder_backup_status

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(DROP_IN.parent.parent)}


def run(*argv):
    return subprocess.run(argv, env=ENVIRONMENT, capture_output=True, text=True, check=False)


def test_a_loaded_process_holds_the_package_open(cloud):
    held = [path.resolve() for path in Path("/proc/self/fd").iterdir()]
    assert held.count(Path(cinder_backup_status.__file__).resolve()) == 1


CHANGED_CINDERS = """
import json, os
from cinder import objects
from cinder_backup_status import Error, cli, hooks, services

def report():
    print(json.dumps(cli.fit()))

report()
print(json.dumps([os.readlink(fd.path) for fd in os.scandir("/proc/self/fd")]))

objects.Volume.fields["backup_status"] = None
report()
del objects.Volume.fields["backup_status"]

from cinder.backup.manager import BackupManager
del BackupManager._cleanup_one_backup
BackupManager._finish_backup = lambda self, context, backup: self.db.volume_update()
BackupManager.restore_backup = lambda self, context, backup, volume_id: backup.save()
report()
try:
    services.BackupManager
except Error as error:
    print(json.dumps([str(error), hasattr(objects.Volume, "backup_status")]))
"""


def test_fit_names_what_has_changed_and_a_misfit_does_not_load():
    result = run(sys.executable, "-c", CHANGED_CINDERS)
    stock, held, own_field, changed, loading = map(json.loads, result.stdout.splitlines())
    assert stock == [{"fits": True, "problems": [], "untested": []}, 0]
    assert cinder_backup_status.__file__ not in held
    assert (own_field[1], "a backup_status of its own" in own_field[0]["problems"][0]) == (2, True)
    signature, behaviour, missing = changed[0]["problems"]
    assert "_finish_backup takes (self, context, backup)" in signature
    assert "restore_backup no longer uses volume_update" in behaviour
    assert "_cleanup_one_backup cannot be found" in missing
    assert (missing in loading[0], loading[1]) == (True, False)


def test_cinders_commands_work_with_the_drop_in_and_without_the_schema(tmp_path):
    config = tmp_path / "cinder.conf"
    config.write_text(f"[DEFAULT]\nstate_path = {tmp_path}\n[database]\nconnection = sqlite:///{tmp_path}/db")
    programs, options = Path(sys.executable).parent, ["--config-file", config, "--config-file", DROP_IN]
    for command in ("cinder-manage db sync", "cinder-manage db online_data_migrations", "cinder-status upgrade check"):
        program, *words = command.split()
        result = run(programs / program, *options, *words)
        assert (result.returncode, "Traceback" in result.stdout + result.stderr) == (0, False), result.stdout
