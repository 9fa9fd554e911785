"""This machine's lab password and SSH key. They are made once, and only root can read them."""

import secrets
from pathlib import Path

from lab import cache, paths
from lab.shell import run


def _directory() -> Path:
    def build(directory: Path) -> None:
        directory.chmod(0o700)
        (directory / "password").write_text(secrets.token_hex(12))
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", paths.NAME, "-f", directory / "ssh_key")

    return cache.directory(paths.CACHE / "credentials", build)


def password() -> str:
    return (_directory() / "password").read_text()


def ssh_key() -> Path:
    return _directory() / "ssh_key"
