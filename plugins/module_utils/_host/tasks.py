"""Everything that the roles do on a host. One module carries it all, since Ansible takes 0.3 s to pack each."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .._common import Json

if TYPE_CHECKING:
    # Makes Ansible pack these files. A task loads only its own.
    from . import addon, custom, detect, drain, dump, haproxy, lease, manage, record, refresh, survey, venv  # noqa: F401
    from .containers import switch  # noqa: F401
    from .packages import apt  # noqa: F401


class Task(NamedTuple):
    """`needs` is `nothing`, `cinder` for a site and an agent as first arguments, or `lease` for those under it."""

    function: str
    needs: str
    arguments: Json


TEXT = {"required": True}
NUMBER = {"type": "int", "required": True}
MAPPING = {"type": "dict", "required": True}
WORDS = {"type": "list", "elements": "str", "required": True}
ROWS = {"type": "list", "elements": "dict", "required": True}

TASKS = {
    "addon": Task("addon:command", "lease", {"args": WORDS}),
    "addon_fit": Task("addon:fit", "cinder", {"location": TEXT}),
    "addon_stage": Task("addon:stage", "lease", {"build": TEXT, "location": TEXT}),
    "custom_check": Task(
        "custom:check", "lease", {"step": TEXT, "location": TEXT, "build": {}, "found": {"type": "dict"}}
    ),
    "containers_activate": Task("containers.switch:activate", "lease", {"location": TEXT, "build": {}}),
    "containers_stage": Task("containers.switch:stage", "lease", {"location": TEXT}),
    "detect": Task("detect:look", "nothing", {"signs": MAPPING}),
    "dump": Task("dump:write", "lease", {"directory": TEXT}),
    "haproxy": Task(
        "haproxy:apply",
        "nothing",
        {"socket_path": TEXT, "backends": WORDS, "state": TEXT, "servers": WORDS, "timeout": NUMBER},
    ),
    "lock": Task("lease:change", "cinder", {"state": TEXT, "dead_run": {}}),
    "manage": Task("manage:run", "lease", {"task": TEXT, "location": TEXT}),
    "mark": Task("record:nothing", "lease", {}),
    "packages_activate": Task("packages.apt:activate", "lease", {"location": TEXT, "build": {}}),
    "packages_stage": Task("packages.apt:stage", "lease", {"location": TEXT}),
    "pin": Task("record:pin", "lease", {"rows": ROWS, "marks": MAPPING}),
    "refresh": Task("refresh:refresh", "lease", {"services": ROWS}),
    "restart": Task(
        "drain:roll",
        "lease",
        {
            "services": ROWS,
            "expect": MAPPING,
            "give_up": WORDS,
            "drain_timeout": NUMBER,
            "start_timeout": NUMBER,
            "only_wait": {"type": "bool", "default": False},
            "progress": {"type": "dict", "default": {}},
        },
    ),
    "survey": Task(
        "survey:survey",
        "cinder",
        {"dump_dir": TEXT, "with_database": {"type": "bool", "required": True}},
    ),
    "unpin": Task("record:unpin", "lease", {"marks": MAPPING}),
    "venv_activate": Task("venv:activate", "lease", {"location": TEXT, "build": {}}),
    "venv_stage": Task(
        "venv:stage",
        "lease",
        {
            "location": TEXT,
            "requirement": TEXT,
            "installer": TEXT,
            "constraints": {},
            "find_links": {},
            "packages": WORDS,
        },
    ),
}
