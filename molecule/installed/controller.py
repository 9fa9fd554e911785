"""An operator's machine: some ansible-core, an installed collection, and nothing of the checkout."""

from __future__ import annotations

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from lab.shell import run
from support.hosts import CHECKOUT


@dataclass(frozen=True)
class Controller:
    """`age` is oldest or newest: the Makefile builds an environment for each."""

    age: str
    home: Path

    def shell(self, command: str) -> str:
        """Run a command as it is typed, and return all its output. A failure raises."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHON"))}
        environment["PATH"] = f"{CHECKOUT}/.venv/ansible-{self.age}/bin:/usr/bin:/bin"
        environment["HOME"] = str(self.home)
        done = subprocess.run(
            ["bash", "-c", f"exec 2>&1 </dev/null; {command}"],
            cwd=self.home,
            env=environment,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise AssertionError(f"`{command}` exited with {done.returncode}:\n{done.stdout[-8000:]}")
        return done.stdout

    def install_tarball(self) -> None:
        self.shell(f"ansible-galaxy collection build '{CHECKOUT}'")
        self.shell("ansible-galaxy collection install rollout-cinder-*.tar.gz")

    def install_from_git(self) -> None:
        """From a repository of today's files, since the checkout's own lacks what is not yet committed."""
        repository = self.home / "cinder.git"
        for name in run("git", "-C", CHECKOUT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
            if os.path.lexists(CHECKOUT / name):
                (repository / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(CHECKOUT / name, repository / name, follow_symlinks=False)
        self.shell("cd cinder.git; git init -q && git add . && git -c user.name=test -c user.email= commit -qm Today")
        self.shell(f"ansible-galaxy collection install git+{repository.as_uri()}")
        shutil.rmtree(repository)
