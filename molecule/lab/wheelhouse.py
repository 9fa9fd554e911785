"""One flat directory of wheels, with a constraints file for each release."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from lab import cache, next_release, paths
from lab.releases import MADE_UP, MADE_UP_BASE, Release
from lab.shell import in_parallel, run, say

HOSTS_PYTHON = "3.11"
# What a deployment installs beside the service itself.
COMPANIONS = ("pymysql", "python-memcached", "setuptools")
DRIVER = "cinder-lab-driver"
DOWNLOADERS = 4


def add(release: Release) -> Path:
    """Put a release's wheels into the wheelhouse, and return its constraints file."""
    real = MADE_UP_BASE if release == MADE_UP else release
    pins = _resolve(real)
    with cache.locked("wheelhouse"):
        paths.WHEELHOUSE.mkdir(parents=True, exist_ok=True)
        if missing := absent(pins, paths.WHEELHOUSE):
            say(f"Fetching {len(missing)} wheels for {real.project} {real.version}")
            in_parallel(_make_wheels, [missing[start::DOWNLOADERS] for start in range(DOWNLOADERS)])
        if release == MADE_UP:
            next_release.add_wheel(release, real.version)
            pins[pins.index(f"cinder=={real.version}")] = f"cinder=={release.version}"
        if release.project == "cinder":
            pins.append(_driver())
        constraints = paths.WHEELHOUSE / release.constraints_name
        draft = constraints.with_suffix(".partial")
        draft.write_text("".join(f"{pin}\n" for pin in pins))
        return draft.replace(constraints)


def absent(pins: list[str], directory: Path) -> list[str]:
    """The pins that no wheel in the directory satisfies."""
    wheels = [parse_wheel_filename(wheel.name)[:2] for wheel in directory.glob("*.whl")]

    def present(pin: Requirement) -> bool:
        return any(name == canonicalize_name(pin.name) and version in pin.specifier for name, version in wheels)

    return [pin for pin in pins if not present(Requirement(pin))]


def _resolve(release: Release) -> list[str]:
    def build(directory: Path) -> None:
        pins = run(
            *(paths.UV, "pip", "compile", "-", "--no-header", "--no-annotate", "--python", _builder()),
            *("--exclude-newer", release.dependencies_until, "--exclude-newer-package", f"{release.project}=false"),
            stdin="\n".join([f"{release.project}=={release.version}", *COMPANIONS]),
        )
        (directory / "pins.txt").write_text(pins)

    name = f"{release.project}-{release.version}-{cache.digest(release, COMPANIONS, HOSTS_PYTHON)}"
    return (cache.directory(paths.CACHE / "pins" / name, build) / "pins.txt").read_text().split()


def _builder() -> Path:
    """A Python of the hosts' version, with pip: uv cannot download wheels."""
    venv = cache.directory(
        paths.CACHE / f"builder-{HOSTS_PYTHON}",
        lambda directory: run(paths.UV, "venv", "--seed", "--python", HOSTS_PYTHON, directory),
    )
    return venv / "bin/python"


def _make_wheels(requirements: list[str]) -> None:
    if not requirements:
        return
    with tempfile.TemporaryDirectory(dir=paths.CACHE) as scratch:
        run(_builder(), "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, *requirements)
        for wheel in Path(scratch).iterdir():
            wheel.chmod(0o644)
            wheel.rename(paths.WHEELHOUSE / wheel.name)


def _driver() -> str:
    """Build the lab's volume driver under a version that follows its source, and return its pin."""
    source = paths.PACKAGE / "driver"
    version = f"1.0+h{cache.digest(source)}"
    pin = f"{DRIVER}=={version}"
    if absent([pin], paths.WHEELHOUSE):
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(shutil.copytree(source, Path(scratch, "driver")))
            (copy / "VERSION").write_text(version)
            _make_wheels([str(copy)])
    return pin
