"""A private CA, and one certificate that every host serves."""

from pathlib import Path

from lab import cache, paths, topology
from lab.shell import run

# Where a host has them.
ON_HOSTS = "etc/lab-tls"


def directory() -> Path:
    """Holds ca.pem, and server.pem with its key."""
    addresses = ",".join(f"IP:{host.address}" for host in topology.BY_NAME.values())

    def build(into: Path) -> None:
        into.chmod(0o700)
        request = ("openssl", "req", "-x509", "-days", "3650", "-nodes", "-newkey", "rsa:2048")
        run(
            *(*request, "-subj", "/CN=Lab CA", "-addext", "keyUsage=critical,keyCertSign"),
            *("-out", into / "ca.pem", "-keyout", into / "ca.key"),
        )
        run(
            *(*request, "-subj", "/CN=lab", "-CA", into / "ca.pem", "-CAkey", into / "ca.key"),
            *("-addext", f"subjectAltName={addresses}", "-addext", "basicConstraints=CA:FALSE"),
            *("-out", into / "server.crt", "-keyout", into / "server.key"),
        )
        (into / "server.pem").write_text((into / "server.crt").read_text() + (into / "server.key").read_text())

    return cache.directory(paths.CACHE / f"tls-{cache.digest(addresses)}", build)


def ca() -> Path:
    return directory() / "ca.pem"


def install(root: Path) -> None:
    (root / ON_HOSTS).mkdir()
    for name in ("ca.pem", "server.pem"):
        (root / ON_HOSTS / name).write_text((directory() / name).read_text())
