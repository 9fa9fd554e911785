"""A private, checked dump of Cinder's database. Nothing here ever overwrites or restores one."""

from __future__ import annotations

import gzip
import io
import os
import shutil
import tempfile
import time
from collections import deque
from pathlib import Path
from shlex import join, quote
from typing import IO, cast

from .._errors import RolloutError
from .._names import MARKS_TABLE
from .._records import ClientOptions, DumpArguments, DumpCheckResult, DumpResult, Tls
from .._text import last_lines
from .helper.client import Helper
from .layouts.base import Layout
from .system import commands, files

FIND_PROGRAM = "program=$(command -v mariadb-dump || command -v mysqldump) || exit 127\n"
NOT_FOUND = 127
# A login path in the home directory would override even --defaults-file.
PRELUDE = """set -e
export MYSQL_TEST_LOGIN_FILE=/nonexistent
unnamed() { file=$(mktemp -p /dev/shm 2>/dev/null || mktemp); eval "exec $1>\\"\\$file\\""; rm "$file"; }
"""
# A load must work under Percona XtraDB Cluster, which denies LOCK TABLES.
FLAGS = ("--single-transaction", "--no-tablespaces", "--skip-add-locks")
MYSQL = {
    # To record the GTIDs takes a global privilege and a global lock, and keeps the dump from loading where it was made.
    "set-gtid-purged": "OFF",
    # A MariaDB server has none. MySQL 5.7's program knows nothing of them.
    "loose-column-statistics": "0",
    # As PyMySQL does, for caching_sha2_password without TLS.
    "loose-get-server-public-key": "1",
}
MYSQL_MODES: dict[Tls, str] = {
    "off": "DISABLED",
    "if_offered": "PREFERRED",
    "unverified": "REQUIRED",
    "verify_ca": "VERIFY_CA",
    "verify_name": "VERIFY_IDENTITY",
}
STRICTER = (
    "Cinder verifies the server's certificate but not its name, and MariaDB's program verifies both or neither. If "
    "the name is at fault, add it to the certificate, or install MySQL's mysqldump instead."
)


def write(layout: Layout, helper: Helper, arguments: DumpArguments) -> DumpResult:
    directory, run_id = arguments["directory"], layout.config.run["id"]
    final = Path(directory, f"cinder-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{run_id[:8]}.sql.gz")
    with files.writing(final):
        Path(directory).mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.writing(final), tempfile.NamedTemporaryFile(dir=directory, prefix=".unfinished-") as draft:
        with gzip.open(draft, "wb", compresslevel=1) as compressed:
            if problem := _dump(layout, helper.client_options(), compressed):
                raise RolloutError(f"The database dump failed. Fix this, then run again:\n{problem}")
        draft.flush()
        os.fsync(draft.fileno())
        _check(Path(draft.name))
        os.link(draft.name, final)
    return {"path": str(final)}


def try_out(layout: Layout, helper: Helper, arguments: DumpArguments) -> DumpCheckResult:
    """Make the same dump without its rows, and keep nothing."""
    directory = Path(arguments["directory"])
    nearest = next(place for place in (directory, *directory.parents) if os.path.lexists(place))
    problems = []
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        problems.append(f"{nearest} is not a directory that can be written to. Check rollout_dump_dir.")
    try:
        problems.append(_dump(layout, helper.client_options(), io.BytesIO(), "--where=0"))
    except RolloutError as error:
        problems.append(str(error))
    return {"problem": "\n".join(filter(None, problems))}


def option_file(options: dict[str, str]) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
    return "[client]\n" + "".join(f'{name}="{value.translate(escapes)}"\n' for name, value in options.items())


def program_options(tls: Tls, *, is_mariadb: bool) -> dict[str, str]:
    if not is_mariadb:
        return {**MYSQL, "ssl-mode": MYSQL_MODES[tls]}
    # Only while it verifies the name too does MariaDB's program refuse a server that offers no TLS.
    verifies = tls in ("verify_ca", "verify_name")
    return {"ssl": str(int(tls != "off")), "ssl-verify-server-cert": str(int(verifies))}


def script(connection: ClientOptions, flags: tuple[str, ...], *, is_mariadb: bool) -> str:
    """For a shell's standard input, so that no command line shows a secret.

    The program may run in a container that has none of Cinder's files, so the script brings them. Each loses its name
    before it is filled, and so goes with the program, however that ends.
    """
    places = {name: f"/proc/self/fd/{number}" for number, name in enumerate(connection["files"], 4)}
    options = {**connection["options"], **places, **program_options(connection["tls"], is_mariadb=is_mariadb)}
    texts = enumerate([option_file(options), *connection["files"].values()], 3)
    filling = "".join(f"unnamed {number}; printf %s {quote(text)} >&{number}\n" for number, text in texts)
    database = connection["database"]
    # The rollout's marks would come back as a lock and an upgrade that no longer exist.
    words = ["--defaults-file=/proc/self/fd/3", *FLAGS, *flags, f"--ignore-table={database}.{MARKS_TABLE}", database]
    return f'{FIND_PROGRAM}{PRELUDE}{filling}exec "$program" {join(words)}\n'


def _dump(layout: Layout, connection: ClientOptions, output: io.BufferedIOBase, *flags: str) -> str:
    """Answers with what went wrong, if anything."""
    shell = layout.dump_shell()
    version = commands.attempt(*shell, "-c", f'{FIND_PROGRAM}"$program" --version', user=layout.user)
    if version.code == NOT_FOUND and not version.errors:
        return "There is no mariadb-dump or mysqldump. Install one."
    is_mariadb = "MariaDB" in version.output
    with files.in_memory(script(connection, flags, is_mariadb=is_mariadb)) as text, files.in_memory() as errors:
        # As Cinder's user, since a server may know an account by the user at its socket.
        with commands.start(*shell, user=layout.user, stdin=text, stderr=errors) as process:
            shutil.copyfileobj(cast(IO[bytes], process.stdout), output)
        if not process.returncode:
            return ""
        errors.seek(0)
        lines = last_lines(errors.read().decode(errors="replace")) or f"The program exited {process.returncode}."
    is_stricter = is_mariadb and connection["tls"] == "verify_ca" and "SSL" in lines
    return f"{lines}\n{STRICTER}" if is_stricter else lines


def _check(dump: Path) -> None:
    with gzip.open(dump) as lines:
        if not any(line.startswith(b"-- Dump completed") for line in deque(lines, maxlen=3)):
            raise RolloutError("The database dump is cut short. Check the database and the disk, then run again.")
