"""The Python that a new environment is made with."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path

from ...._errors import RolloutError
from ...._records import Obstacle, Recipe
from ...system import commands
from ..base import caution, refusal
from .environments import packages_directory

PROBE = "import sys, importlib.util as u; print('%d.%d' % sys.version_info[:2], bool(u.find_spec('ensurepip')))"


def path(running: Path, recipe: Recipe) -> str:
    named = recipe["python"]
    return (shutil.which(named) or named) if named else str((running / "bin/python").resolve())


def needs_pip(running: Path, recipe: Recipe) -> bool:
    # A deployment tool that put pip in the running environment will look for it in this one.
    return recipe["installer"] == "pip" or (running / "bin/pip").exists()


def obstacles(running: Path, recipe: Recipe, user: str | None) -> Iterator[Obstacle]:
    python, oldest = path(running, recipe), recipe["oldest_python"]
    remedy = f"Install Python {oldest} or later, and name it in rollout_venv_python."
    try:
        answer = commands.attempt(python, "-I", "-c", PROBE, user=user).output.split()
    except RolloutError:
        answer = []
    if answer[1:] not in (["True"], ["False"]):
        yield refusal("target", f"{python} is not a Python that Cinder's user can run.", remedy)
        return
    version, has_pip = answer
    if [*map(int, version.split("."))] < [*map(int, oldest.split("."))]:
        yield refusal("target", f"{python} is Python {version}, and the target release needs {oldest}.", remedy)
        return
    if needs_pip(running, recipe) and has_pip == "False":
        message = f"{python} cannot put pip in a new environment."
        yield refusal("target", message, f"Install its ensurepip module, as in the package python{version}-venv.")
    if (former := (packages_directory(running) or running).parent.name.removeprefix("python")) != version:
        yield caution(
            "target",
            f"Cinder moves from Python {former} to {version}.",
            f"What it uses from outside its environment must be built for {version}: uWSGI, mod_wsgi, Ceph's bindings.",
        )
