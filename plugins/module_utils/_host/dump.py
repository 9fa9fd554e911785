"""A private, checked dump of Cinder's database. Nothing here ever overwrites or restores one."""

from __future__ import annotations

import gzip
import os
import shutil
import tempfile
import time
from collections import deque
from pathlib import Path
from typing import IO, cast

from .._errors import RolloutError
from .._names import MARKS_TABLE
from .._records import ClientOptions, DumpArguments, DumpResult
from .._text import last_lines
from .helper.client import Helper
from .layouts.base import Layout
from .system import commands, files


def write(layout: Layout, helper: Helper, arguments: DumpArguments) -> DumpResult:
    directory, run_id = arguments["directory"], layout.config.run["id"]
    final = Path(directory, f"cinder-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{run_id[:8]}.sql.gz")
    with files.writing(final):
        Path(directory).mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.writing(final), tempfile.NamedTemporaryFile(dir=directory, prefix=".unfinished-") as draft:
        with gzip.open(draft, "wb", compresslevel=1) as compressed:
            _dump(layout.dump_command() or [], helper.client_options(), compressed)
        draft.flush()
        os.fsync(draft.fileno())
        _check(Path(draft.name))
        os.link(draft.name, final)
    return {"path": str(final)}


def option_file(options: dict[str, str]) -> str:
    quoted = {name: value.replace("\\", "\\\\").replace('"', '\\"') for name, value in options.items()}
    return "[client]\n" + "".join(f'{name}="{value}"\n' for name, value in quoted.items())


def _dump(command: list[str], connection: ClientOptions, output: gzip.GzipFile) -> None:
    with files.in_memory(option_file(connection["options"])) as options, files.in_memory() as errors:
        flags = ["--defaults-file=/dev/stdin", "--single-transaction", "--no-tablespaces"]
        # The rollout's marks would come back as a lock and an upgrade that no longer exist.
        flags.append(f"--ignore-table={connection['database']}.{MARKS_TABLE}")
        argv = [*command, *flags, connection["database"]]
        with commands.start(*argv, stdin=options, stderr=errors) as process:
            shutil.copyfileobj(cast(IO[bytes], process.stdout), output)
        if process.returncode:
            errors.seek(0)
            lines = last_lines(errors.read().decode(errors="replace"))
            raise RolloutError(f"The database dump failed. Fix this, then run again:\n{lines}")


def _check(dump: Path) -> None:
    with gzip.open(dump) as lines:
        if not any(line.startswith(b"-- Dump completed") for line in deque(lines, maxlen=3)):
            raise RolloutError("The database dump is cut short. Check the database and the disk, then run again.")
