"""Every program that the rollout runs on a host is started here."""

from __future__ import annotations

import os
import pwd
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from ..._errors import RolloutError
from ..._text import last_lines

PIPE = subprocess.PIPE
# Their messages are read by patterns.
IN_ENGLISH = {"LC_ALL": "C.UTF-8", "LANGUAGE": ""}


class Done(NamedTuple):
    code: int
    output: str
    errors: str


def start(
    *argv: str | Path,
    user: str | None = None,
    cwd: Path = Path("/"),
    environment: Mapping[str, str] | None = None,
    stdin: IO[bytes] | int = PIPE,
    stderr: IO[bytes] | int = PIPE,
) -> subprocess.Popen[bytes]:
    """As root, unless a user is named. Its output is a pipe."""
    try:
        account = pwd.getpwnam(user) if user else None
    except KeyError:
        raise RolloutError(f"There is no user {user}. Set rollout_user to the one that runs Cinder.") from None
    try:
        return subprocess.Popen(
            argv,
            stdin=stdin,
            stdout=PIPE,
            stderr=stderr,
            cwd=cwd,
            env={**os.environ, **IN_ENGLISH, **({"HOME": account.pw_dir} if account else {}), **(environment or {})},
            user=account.pw_uid if account else None,
            group=account.pw_gid if account else None,
            extra_groups=os.getgrouplist(account.pw_name, account.pw_gid) if account else None,
        )
    except OSError as error:
        raise RolloutError(
            f"Cannot run {argv[0]} as {user or 'root'}: {error.strerror}. "
            "Check that it is installed, rollout_layout and its paths, and that the play can become root."
        ) from error


def attempt(
    *argv: str | Path,
    user: str | None = None,
    cwd: Path = Path("/"),
    environment: Mapping[str, str] | None = None,
    errors_in_output: bool = False,
) -> Done:
    """Run it to its end, whatever its exit code."""
    stderr = subprocess.STDOUT if errors_in_output else PIPE
    process = start(*argv, user=user, cwd=cwd, environment=environment, stdin=subprocess.DEVNULL, stderr=stderr)
    output, errors = ((stream or b"").decode(errors="surrogateescape") for stream in process.communicate())
    return Done(process.returncode, output, errors)


def run(
    *argv: str | Path, trouble: str = "", cwd: Path = Path("/"), environment: Mapping[str, str] | None = None
) -> str:
    """Its output. If it fails, the error has `trouble` and its last lines."""
    done = attempt(*argv, cwd=cwd, environment=environment)
    if done.code:
        trouble = trouble or f"{argv[0]} failed. Fix this, then run again."
        raise RolloutError("\n".join(filter(None, (trouble, last_lines(done.output, 10), last_lines(done.errors, 10)))))
    return done.output


def was_killed(process: subprocess.Popen[bytes], patience: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        return process.wait(patience) in (-signal.SIGKILL, -signal.SIGTERM)
    return False


def end(process: subprocess.Popen[bytes], patience: float) -> None:
    """The end of its input ends it, even inside a container, which a signal to the client would not reach."""
    with suppress(BrokenPipeError, subprocess.TimeoutExpired):
        if process.stdin:
            process.stdin.close()
        process.wait(patience)
    process.kill()
    process.wait()
