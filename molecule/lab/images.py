"""The layers that the hosts' root filesystems are stacked from."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from lab import cache, credentials, paths, topology, wheelhouse
from lab.options import Options
from lab.releases import Release
from lab.shell import run, say

SCRIPTS = paths.PACKAGE / "build"
PACKAGES = (
    "systemd systemd-sysv dbus openssh-server sudo iproute2 procps curl less socat python3 python3-venv "
    "mariadb-server mariadb-client rabbitmq-server haproxy memcached uwsgi-core uwsgi-plugin-python3 "
    "bindfs fuse3 qemu-utils"
)


def base() -> Path:
    """Debian 12 with every server installed and none enabled."""
    return debian("base", "bookworm", PACKAGES, SCRIPTS / "base.sh")


def system(options: Options) -> list[Path]:
    return [base(), *([ceph()] if options.storage == "ceph" else [])]


def debian(name: str, suite: str, packages: str, script: Path) -> Path:
    """A base image, with a name of its own. The script runs inside it, last."""

    def build(root: Path) -> None:
        say(f"Building the Debian {suite} image")
        run(
            *("unshare", "--mount", "mmdebstrap", "--variant=apt", f"--include={packages}"),
            *(f"--dpkgopt=path-exclude=/usr/share/{unread}/*" for unread in ("doc", "locale", "info")),
            f'--customize-hook=chroot "$1" sh -e < "{script}"',
            *(suite, root),
        )
        shutil.copy(paths.UV, root / "usr/local/bin")

    return cache.directory(paths.LAYERS / f"{name}-{cache.digest(packages, script)}", build)


def service(release: Release, name: str = "") -> Path:
    """A release's virtual environment, in /opt/<project>/releases. By default it is named after its version."""
    constraints = wheelhouse.add(release)
    return layer(
        f"{release.project}-{release.version}",
        [base()],
        "service",
        {"PROJECT": release.project, "VERSION": name or release.version, "PINS": constraints.read_text()},
    )


def ceph() -> Path:
    """Ceph's servers and clients."""
    return layer("ceph", [base()], "ceph", {})


def databases(keystone: Path, cinder: Path) -> Path:
    """Keystone's keys, accounts and catalog, and Cinder's empty schema."""
    settings = {"PASSWORD": credentials.password(), "ADDRESS": topology.INFRA.address}
    return layer("databases", [base(), keystone, cinder], "databases", settings)


def layer(name: str, below: list[Path], recipe: str, settings: dict[str, str]) -> Path:
    """Run build/<recipe>/build.sh on top of other layers, and keep what it changed."""

    def build(changes: Path) -> None:
        say(f"Building {name}")
        paths.WHEELHOUSE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=paths.LAYERS) as scratch:
            (Path(scratch) / "settings").write_text("".join(f"export {k}='{v}'\n" for k, v in settings.items()))
            run(
                *("unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-e", SCRIPTS / "enter.sh"),
                *(scratch, ":".join(map(str, reversed(below))), changes, SCRIPTS / recipe, paths.WHEELHOUSE),
            )

    key = cache.digest([lower.name for lower in below], SCRIPTS / recipe, settings)
    return cache.directory(paths.LAYERS / f"{name}-{key}", build)
