"""The variables that say how to build the target's virtual environment, as a host is told them."""

from __future__ import annotations

from ...module_utils._records import Recipe
from .._records import Settings
from .releases import Release, numbers, oldest_python, series
from .settings import NO_CONSTRAINTS


def recipe(settings: Settings) -> Recipe | None:
    if not settings["release"]:
        return None
    release, template = Release(numbers(settings["release"])), settings["venv_constraints"]
    majors = () if template == NO_CONSTRAINTS else range(release.major - 2, release.major + 1)
    constraints = {str(one): template.replace("{release}", str(one)).replace("{series}", series(one)) for one in majors}
    return {
        "requirement": release.requirement,
        "python": settings["venv_python"],
        "oldest_python": oldest_python(release.major),
        "installer": settings["venv_installer"],
        "constraints": constraints.get(str(release.major)),
        "former_constraints": constraints,
        "find_links": settings["venv_find_links"],
        "packages": settings["venv_packages"],
    }
