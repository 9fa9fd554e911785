"""The libraries that a site's drivers import, where the running environment has them and the target does not.

That is what happens when a release turns a requirement into an extra, as Cinder 29 did for Swift, S3 and GCS.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from . import contents
from .environments import packages_directory

# By pattern, since the target's code may be too new for this Python to parse.
IMPORT = re.compile(r"(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|.*)")
OPTIONAL_IMPORT = re.compile(r"""(?:try_import|import_module)\(\s*['"]([\w.]+)['"]""")
# Cinder's requirements cover the rest of its code.
DRIVERS_CODE = ("cinder.backup.", "cinder.volume.drivers.", "cinder.volume.targets.")


def lacking(drivers: list[str], running: Path, target: Path) -> list[str]:
    """The names of the packages. A driver is the dotted name of its class."""
    old, new = packages_directory(running), packages_directory(target)
    if not (old and new):
        return []
    modules = {module for driver in drivers for module in _imported_by(driver, old, new)}
    files = {str(file) for module in modules if (file := _file(old, module)) and not _file(new, module)}
    if not files:
        return []
    present = contents.read(target)
    absent = [package for name, package in contents.read(running).items() if name not in present]
    return sorted(package.name for package in absent if files.intersection(package.files()))


def _imported_by(driver: str, old: Path, new: Path) -> list[str]:
    top = driver.partition(".")[0]
    followed = DRIVERS_CODE if top == "cinder" else (f"{top}.", *DRIVERS_CODE)
    modules = list(_with_parents(driver))
    for module in modules:
        file = f"{module}.".startswith(followed) and (_file(new, module) or _file(old, module))
        if file and file.suffix == ".py":
            package = module if file.stem == "__init__" else module.rpartition(".")[0]
            names = _imports(file.read_text(encoding="utf-8", errors="replace"), package)
            modules += {one for name in names for one in _with_parents(name)}.difference(modules)
    return modules


def _imports(code: str, package: str) -> Iterator[str]:
    yield from OPTIONAL_IMPORT.findall(code)
    for base, names in IMPORT.findall(re.sub(r"#.*", "", code)):
        if dots := len(base) - len(base.lstrip(".")):
            base = f"{package.rsplit('.', dots - 1)[0]}.{base[dots:]}".rstrip(".")
        yield base
        yield from (f"{base}.{name}".lstrip(".") for name in re.findall(r"(?:^|[(,])\s*([\w.]+)", names))


def _with_parents(module: str) -> Iterator[str]:
    while module:
        yield module
        module = module.rpartition(".")[0]


def _file(packages: Path, module: str) -> Path | None:
    path = packages.joinpath(*module.split("."))
    source = next((file for file in (path / "__init__.py", Path(f"{path}.py")) if file.is_file()), None)
    return source or (None if "." in module else next(packages.glob(f"{module}.*so"), None))
