"""Running the playbooks as an operator does, and interrupting them as fate does."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab import paths
from support.hosts import CHECKOUT, TOOLS

PATIENCE_SECONDS = 900


def skipped_tasks(output: str) -> list[str]:
    """The headings under which no host did anything."""
    tasks = re.findall(r"(?s)TASK \[([^\n]*)\] \*+\n(.*?)(?=\nTASK |\nPLAY )", output)
    assert tasks, output
    return [name for name, lines in tasks if not re.search(r"(?m)^(ok|changed|included|fatal):", lines)]


def checkout_of(revision: str, directory: Path) -> Path:
    """The collection as it was at a git revision, to be given as `collection`."""
    archive = subprocess.check_output(["git", "archive", revision], cwd=CHECKOUT)
    subprocess.run(["tar", "--extract"], input=archive, cwd=directory, check=True)
    return directory


@dataclass(frozen=True)
class Result:
    code: int
    output: str
    directory: Path

    @property
    def report(self) -> dict[str, Any]:
        return dict(json.loads((self.directory / "report.json").read_text()))

    @property
    def changed(self) -> int:
        return sum(map(int, re.findall(r" changed=(\d+)", self.output)))

    @property
    def skipped_tasks(self) -> list[str]:
        return skipped_tasks(self.output)


class Playbook:
    """One run, in the background, from a new directory. Keywords are `rollout_*` variables without the prefix."""

    def __init__(
        self, name: str | Path = "upgrade", *options: str, collection: Path = CHECKOUT, **variables: object
    ) -> None:
        self._directory = Path(tempfile.mkdtemp(prefix="rollout-run-"))
        self._log = self._directory / "output.txt"
        environment = {key: value for key, value in os.environ.items() if not key.startswith("ANSIBLE_")}
        environment["ANSIBLE_COLLECTIONS_PATH"] = str(collection / "collections")
        environment["ANSIBLE_LOG_PATH"] = str(self._directory / "timed.log")  # shows where a slow run spent its time
        inventory = [] if "-i" in options else ["-i", str(paths.ACCESS / "inventory.yml")]
        extra = [word for key, value in variables.items() for word in ("-e", f"rollout_{key}={value}")]
        playbook = str(name) if isinstance(name, Path) else f"rollout.cinder.{name}"
        # A shell's background jobs ignore SIGINT, and pass that on.
        argv = ["env", "--default-signal=INT", str(TOOLS / "ansible-playbook"), playbook, *inventory, *options, *extra]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                argv, cwd=self._directory, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    @property
    def output(self) -> str:
        return self._log.read_text()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def wait_for(self, pattern: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not re.search(pattern, self.output):
            if not self.running or time.monotonic() > deadline:
                raise AssertionError(f"The run never printed {pattern!r}:\n{self.output[-6000:]}")
            time.sleep(0.05)

    def kill(self) -> None:
        """SIGKILL, as from a lost controller: its workers and their SSH clients die with it."""
        for pid in self._frozen_family():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self._process.wait()

    def interrupt(self) -> None:
        """Ctrl-C, which a terminal sends to those of the run's processes that have not left its process group."""
        for pid in self._frozen_family():
            with suppress(ProcessLookupError):
                if os.getpgid(pid) == os.getpgrp():
                    os.kill(pid, signal.SIGINT)
                os.kill(pid, signal.SIGCONT)

    def _frozen_family(self) -> list[int]:
        """Stopped, so that none can start another meanwhile."""
        family = [self._process.pid] if self.running else []
        for pid in family:
            with suppress(OSError):
                os.kill(pid, signal.SIGSTOP)
                children = subprocess.run(["ps", "-o", "pid=", "--ppid", str(pid)], capture_output=True, text=True)
                family.extend(map(int, children.stdout.split()))
        return family

    def finish(self, outcome: str | None = None) -> Result:
        """Wait for the end. Given an outcome, insist that the report and the exit code say so."""
        result = Result(self._process.wait(PATIENCE_SECONDS), self.output, self._directory / "rollout-report")
        if outcome:
            found = result.directory.exists() and result.report["outcome"]
            if found != outcome or bool(result.code) != (outcome in ("refused", "failed", "waiting")):
                raise AssertionError(
                    f"Expected {outcome}, got {found} and exit {result.code}:\n{result.output[-8000:]}"
                )
        return result


def upgrade(*options: str, expect: str = "done", **variables: Any) -> Result:
    return Playbook("upgrade", *options, **variables).finish(expect)


def rollback(*, expect: str = "done", **variables: Any) -> Result:
    return Playbook("rollback", **variables).finish(expect)
