"""How Cinder really reaches its database, for another program to do the same.

The URL alone does not say. An option file can fill it in, and SQLAlchemy and PyMySQL override some of each other's
TLS settings, differently by version. So this makes a connection, and looks at it.
"""

from __future__ import annotations

import os
import re
import ssl
from pathlib import Path
from typing import TypedDict

import sqlalchemy as sa

from .._errors import RolloutError
from .._records import ClientOptions

CERTIFICATE = re.compile(r"(?s)-----BEGIN [A-Z ]*CERTIFICATE-----.*?-----END [A-Z ]*CERTIFICATE-----")
KEY = re.compile(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----")
# OpenSSL trusts no other file of a directory.
HASHED_NAME = "[0-9a-f]" * 8 + ".[0-9]*"
UNDERSTOOD_FOR_ANY_DRIVER = {"charset", "use_unicode", "binary_prefix", "connect_timeout", "unix_socket"}


class TlsSettings(TypedDict, total=False):
    """What PyMySQL makes its TLS context from."""

    ca: str | None
    capath: str | None
    cert: str
    key: str
    password: str
    cipher: str


def client_options(engine: sa.engine.Engine) -> ClientOptions:
    return _of_pymysql(engine) if engine.driver == "pymysql" else _of_url(engine.url)


def _of_url(url: sa.engine.URL) -> ClientOptions:
    if unknown := sorted(set(url.query) - UNDERSTOOD_FOR_ANY_DRIVER):
        raise RolloutError(
            f"[database] connection sets {', '.join(unknown)}, which the dump can follow only for mysql+pymysql."
        )
    socket = url.query.get("unix_socket")
    options = {"host": url.host, "port": url.port, "user": url.username, "password": url.password, "socket": socket}
    return {
        "database": url.database or "",
        "options": {name: str(value) for name, value in options.items() if value},
        "tls": "if_offered",
        "files": {},
    }


def _of_pymysql(engine: sa.engine.Engine) -> ClientOptions:
    settings = TlsSettings()

    class Watched(engine.dialect.dbapi.Connection):  # type: ignore[name-defined]
        def _create_ssl_ctx(self, given: TlsSettings) -> object:
            settings.update(given)
            return super()._create_ssl_ctx(given)

    arguments = engine.dialect.create_connect_args(engine.url)[1]
    with Watched(**arguments) as made:
        version = made._sock.version() if isinstance(made._sock, ssl.SSLSocket) else None
    options = {name: _text(value) for name, value in (("user", made.user), ("password", made.password))}
    # To the programs, localhost means a socket. To PyMySQL, only a socket does, whatever the host.
    if made.unix_socket:
        options.update(protocol="socket", host="localhost", socket=made.unix_socket)
    else:
        options.update(protocol="tcp", host=made.host, port=str(made.port))
        # MariaDB's program has no such option.
        options.update({"loose-bind-address": made.bind_address} if made.bind_address else {})
    found: ClientOptions = {"database": _text(made.db or ""), "options": options, "tls": "if_offered", "files": {}}
    if not version:
        return {**found, "tls": "off"} if arguments.get("ssl_disabled") else found
    if version >= "TLSv1.2":
        options["loose-tls-version"] = "TLSv1.2,TLSv1.3"
    if "cipher" in settings:
        options["ssl-cipher"] = settings["cipher"]
    if "cert" in settings:
        found["files"].update({"ssl-cert": _certificates([settings["cert"]]), "ssl-key": _key(settings)})
    if made.ctx.verify_mode == ssl.CERT_NONE:
        return {**found, "tls": "unverified"}
    found["files"]["ssl-ca"] = _authorities(settings)
    return {**found, "tls": "verify_name" if made.ctx.check_hostname else "verify_ca"}


def _authorities(settings: TlsSettings) -> str:
    file, directories = settings.get("ca"), settings.get("capath")
    if not (file or directories):
        system = ssl.get_default_verify_paths()
        file, directories = system.cafile, system.capath
    hashed = [one for name in (directories or "").split(":") if name for one in sorted(Path(name).glob(HASHED_NAME))]
    return _certificates([*([file] if file else []), *(str(one) for one in hashed if os.access(one, os.R_OK))])


def _certificates(files: list[str]) -> str:
    found = (one for file in files for one in CERTIFICATE.findall(Path(file).read_text(encoding="latin-1")))
    return "".join(f"{one}\n" for one in dict.fromkeys(found))


def _key(settings: TlsSettings) -> str:
    """Without its password, which neither program has an option for."""
    key: str = KEY.findall(Path(settings.get("key") or settings["cert"]).read_text(encoding="latin-1"))[0]
    if "ENCRYPTED" not in key:
        return f"{key}\n"
    from cryptography.hazmat.primitives import serialization

    opened = serialization.load_pem_private_key(key.encode(), settings["password"].encode())
    plain = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return opened.private_bytes(*plain).decode()


def _text(value: str | bytes) -> str:
    """PyMySQL sends a password as Latin-1, so the program must get the same bytes, and not the same letters."""
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
