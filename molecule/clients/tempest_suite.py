"""The volume backup tests of Tempest and of Cinder's plugin for it."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path

import jinja2

from lab import cache, credentials, paths, topology
from lab.shell import in_parallel, run

HERE = Path(__file__).parent
PACKAGES = ("tempest==47.0.0", "cinder-tempest-plugin==1.23.0")
MODULES = (
    "tempest.api.volume.test_volumes_backup",
    "tempest.api.volume.admin.test_volumes_backup",
    "cinder_tempest_plugin.api.volume.test_volume_backup",
    "cinder_tempest_plugin.api.volume.admin.test_volume_backup",
)


def outcomes() -> dict[str, str]:
    """Each test's outcome. Tempest itself skips those that need Nova or Glance."""
    python = cache.directory(paths.CACHE / f"tempest-{cache.digest(PACKAGES)}", _install) / "bin/python"
    with tempfile.TemporaryDirectory() as directory:
        settings = jinja2.Template((HERE / "tempest.conf.j2").read_text()).render(
            directory=directory, password=credentials.password(), address=topology.INFRA.address
        )
        Path(directory, "tempest.conf").write_text(settings)
        runner = ("env", f"TEMPEST_CONFIG_DIR={directory}", python, "-I", HERE / "tempest_runner.py")
        reports = in_parallel(lambda module: json.loads(run(*runner, module)), MODULES)
    return {test: outcome for report in reports for test, outcome in report.items()}


def _install(venv: Path) -> None:
    run(paths.UV, "venv", venv)
    run(paths.UV, "pip", "install", "--python", venv, *PACKAGES)
