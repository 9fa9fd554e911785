"""Keep Debian packages' scripts from restarting services, migrating the database or editing cinder.conf."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...system import files

POLICY = Path("/usr/sbin/policy-rc.d")
# It refuses only the rollout's own install, so one that a power cut leaves behind changes nothing for the site.
REFUSAL = """#!/bin/sh
# Written by rollout.cinder for one install. Its next install takes it away.
[ -z "$ROLLOUT_CINDER_INSTALLING" ] || exit 101
[ ! -x "$0.site" ] || exec "$0.site" "$@"
"""
SETTINGS = Path("/etc/cinder/cinder.conf")
# They go over the site's answers, which stay as they are. The scripts write the last two unless they are empty.
ANSWERS = {
    **dict.fromkeys(("configure_db", "configure_rabbit", "configure_ksat", "configure_api-endpoint"), "false"),
    **dict.fromkeys(("glance-api-servers", "volume_group"), ""),
}


@contextmanager
def restrained() -> Iterator[dict[str, str]]:
    """Yields the environment for apt and dpkg."""
    with refusing(POLICY), _unedited(SETTINGS), tempfile.TemporaryDirectory() as scratch:
        answers = Path(scratch, "answers")
        records = [
            f"Name: cinder/{name}\nTemplate: cinder/{name}\nValue: {value}\nOwners: rollout\n\n"
            for name, value in ANSWERS.items()
        ]
        files.put(answers, "".join(records))
        yield {
            "ROLLOUT_CINDER_INSTALLING": "1",
            "SYSTEMD_OFFLINE": "1",  # For a script that calls systemctl without asking the policy.
            "NEEDRESTART_SUSPEND": "1",
            "DEBIAN_FRONTEND": "noninteractive",
            "DEBCONF_DB_OVERRIDE": f"File{{filename:{answers}}}",
            "UCF_FORCE_CONFFOLD": "1",
            "APT_LISTCHANGES_FRONTEND": "none",
            "APT_LISTBUGS_FRONTEND": "none",
        }


@contextmanager
def refusing(policy: Path) -> Iterator[None]:
    """Put the refusal in the policy's place. At no moment is the site's own policy, a file or a link, out of force."""
    own = policy.with_name(f"{policy.name}.site")
    if not (policy.is_file() and policy.read_bytes() == REFUSAL.encode()):
        own.unlink(missing_ok=True)
        with files.writing(policy, own):
            if os.path.lexists(policy):
                os.link(policy, own, follow_symlinks=False)
            files.put(policy, REFUSAL, mode=0o755)
    try:
        yield
    finally:
        if os.path.lexists(own):
            own.replace(policy)
        else:
            policy.unlink()


@contextmanager
def _unedited(file: Path) -> Iterator[None]:
    """Whatever the answers, cinder-common guesses a my_ip for a site that sets none."""
    content = files.read(file) if file.exists() else None
    try:
        yield
    finally:
        if content is not None:
            files.put(file.resolve(), content, like=file)
