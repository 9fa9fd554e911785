"""A private, checked dump of Cinder's database. Nothing here ever overwrites or restores one."""

from __future__ import annotations

import gzip
import os
import shutil
import subprocess
import tempfile
import time
from collections import deque
from pathlib import Path
from typing import IO, cast

from .._common import MARKS_TABLE, Json, RolloutError, last_lines
from . import files
from .agent import Agent
from .site import Site


def write(site: Site, agent: Agent, directory: str) -> Json:
    final = Path(directory, f"cinder-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{site.run['id'][:8]}.sql.gz")
    with files.writing(final):
        Path(directory).mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.writing(final), tempfile.NamedTemporaryFile(dir=directory, prefix=".unfinished-") as draft:
        with gzip.open(draft, "wb", compresslevel=1) as compressed:
            _dump(site.store.dump_command() or [], agent("client_options"), compressed)
        draft.flush()
        os.fsync(draft.fileno())
        _check(Path(draft.name))
        os.link(draft.name, final)
    return {"path": str(final)}


def option_file(options: Json) -> str:
    quoted = {name: str(value).replace("\\", "\\\\").replace('"', '\\"') for name, value in options.items()}
    return "[client]\n" + "".join(f'{name}="{value}"\n' for name, value in quoted.items())


def _dump(command: list[str], connection: Json, output: gzip.GzipFile) -> None:
    # The password goes through a file in memory: a command line or the environment would show it to others.
    with os.fdopen(os.memfd_create("options"), "w") as options, os.fdopen(os.memfd_create("errors"), "w+") as errors:
        os.fchmod(options.fileno(), 0o600)
        options.write(option_file(connection["options"]))
        options.seek(0)
        flags = ["--defaults-file=/dev/stdin", "--single-transaction", "--no-tablespaces"]
        # The rollout's marks would come back as a lock and an upgrade that no longer exist.
        flags.append(f"--ignore-table={connection['database']}.{MARKS_TABLE}")
        argv = [*command, *flags, connection["database"]]
        with subprocess.Popen(argv, stdin=options, stdout=subprocess.PIPE, stderr=errors) as process:
            shutil.copyfileobj(cast(IO[bytes], process.stdout), output)
        if process.returncode:
            errors.seek(0)
            raise RolloutError(f"The database dump failed. Fix this, then run again:\n{last_lines(errors.read())}")


def _check(dump: Path) -> None:
    with gzip.open(dump) as lines:
        if not any(line.startswith(b"-- Dump completed") for line in deque(lines, maxlen=3)):
            raise RolloutError("The database dump is cut short. Check the database and the disk, then run again.")
