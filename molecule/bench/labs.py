"""The labs that the parts run on, and the commands that they time."""

from __future__ import annotations

import os
from pathlib import Path

from lab import paths
from lab.options import Options
from support import ansible_playbook, lab, observe, on_host
from support.rollout import Result, upgrade

PLAYBOOKS = Path(__file__).with_name("playbooks")
# Lies in a lab that is upgraded and still empty, and goes with that lab.
UNUSED = paths.STATE / "bench-unused"


def up(source: int, target: int, *, hosts: int = 3, prestaged: bool = True) -> None:
    lab("up", f"--from={source}", f"--to={target}", f"--hosts={hosts}", f"--prestaged={'yes' if prestaged else 'no'}")
    os.sync()  # or the disk would still be writing the new lab out during the measurement


def down() -> None:
    if paths.OPTIONS.exists():
        lab("down")


def stage() -> Result:
    return upgrade("--tags", "stage", expect="partial")


def check_upgraded() -> None:
    observe.assert_settled(Options.of_running_lab().target, addon=True)
    UNUSED.write_text(str(os.getpid()))


def with_addon() -> None:
    """Cinder 29 with the add-on and no volumes: the lab that this run has left so, or a new one."""
    ours = UNUSED.exists() and UNUSED.read_text() == str(os.getpid())
    if not (ours and Options.of_running_lab().target == "29"):
        up(28, 29)
        upgrade()
        check_upgraded()


def play(name: str) -> str:
    """Run one of the benchmark's own playbooks."""
    return ansible_playbook(str(PLAYBOOKS / f"{name}.yml")).stdout


def enlarge_database() -> None:
    """MariaDB's default of 128 MB is no setting for a cloud of this size."""
    settings = "[mysqld]\ninnodb_buffer_pool_size = 2G\ninnodb_log_file_size = 1G\n"
    # Writing part of a page of the redo log makes the kernel read that page first, while every commit waits.
    settings += "innodb_log_write_ahead_size = 4096\n"
    on_host("infra", "cat > /etc/mysql/mariadb.conf.d/99-bench.cnf && systemctl restart mariadb", settings)
