"""Everything that the roles do on a host. One module carries it all, since Ansible takes 0.3 s to pack each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    # Makes Ansible pack these files. A task loads only its own.
    from . import addon, alter, delivery, detect, dump, lease, manage, pins, survey, trial  # noqa: F401
    from .haproxy import pause, rotation  # noqa: F401
    from .layouts import custom  # noqa: F401
    from .restart import drain, refresh  # noqa: F401


class Task(NamedTuple):
    """The function takes a record of _records.py, which Ansible has checked against `arguments`.

    Before that it takes the layout and the helper, unless it needs `nothing`. One that needs the `lease` is refused
    in a dry run, and to a run that has lost the lease.
    """

    function: str
    needs: Literal["nothing", "cinder", "lease"]
    arguments: Mapping[str, Mapping[str, object]]


TEXT = {"required": True}
NUMBER = {"type": "int", "required": True}
MAPPING = {"type": "dict", "required": True}
WORDS = {"type": "list", "elements": "str", "required": True}
ROWS = {"type": "list", "elements": "dict", "required": True}
HAPROXY: Mapping[str, Mapping[str, object]] = {"socket_path": TEXT, "backends": WORDS, "timeout": NUMBER}

TASKS = {
    "activate": Task("delivery:activate", "lease", {"location": TEXT, "build": {}}),
    "addon": Task("addon:command", "lease", {"args": WORDS}),
    "addon_fit": Task("addon:fit", "cinder", {"location": TEXT}),
    "addon_stage": Task("addon:stage", "lease", {"build": TEXT, "location": TEXT}),
    "alter": Task(
        "alter:run",
        "lease",
        {
            "args": WORDS,
            "until": {"type": "float", "required": True},
            "job_seconds": NUMBER,
            "regardless": {"type": "bool", "required": True},
        },
    ),
    "alter_ready": Task("alter:get_ready", "lease", {}),
    "custom_check": Task(
        "layouts.custom:check", "lease", {"step": TEXT, "location": TEXT, "build": {}, "found": {"type": "dict"}}
    ),
    "detect": Task("detect:look", "nothing", {"signs": MAPPING}),
    "dump": Task("dump:write", "lease", {"directory": TEXT}),
    "dump_check": Task("dump:try_out", "cinder", {"directory": TEXT}),
    "haproxy_drain": Task(
        "haproxy.rotation:drain", "nothing", {**HAPROXY, "servers": WORDS, "stand_ins": WORDS, "enough": NUMBER}
    ),
    "haproxy_pause": Task("haproxy.pause:begin", "nothing", HAPROXY),
    "haproxy_restore": Task("haproxy.rotation:restore", "nothing", {**HAPROXY, "servers": WORDS, "failed": WORDS}),
    "haproxy_resume": Task("haproxy.pause:end", "nothing", HAPROXY),
    "haproxy_survey": Task("haproxy.rotation:survey", "nothing", HAPROXY),
    "lock": Task("lease:change", "cinder", {"state": TEXT, "dead_run": {}}),
    "logs": Task("trial:read_logs", "cinder", {"kind": TEXT, "since": {"type": "float", "required": True}}),
    "manage": Task("manage:run", "lease", {"task": TEXT, "location": TEXT}),
    "mark": Task("pins:only_mark", "lease", {}),
    "pin": Task("pins:pin", "lease", {"rows": ROWS, "marks": MAPPING}),
    "refresh": Task("restart.refresh:refresh", "lease", {"services": ROWS}),
    "restart": Task(
        "restart.drain:roll",
        "lease",
        {
            "services": ROWS,
            "expect": MAPPING,
            "give_up": WORDS,
            "wait_seconds": NUMBER,
            "drain_timeout": NUMBER,
            "start_timeout": NUMBER,
            "only_wait": {"type": "bool", "default": False},
            "progress": {"type": "dict", "default": {}},
        },
    ),
    "stage": Task("delivery:stage", "lease", {"location": TEXT, "recipe": MAPPING, "drivers": WORDS}),
    "survey": Task(
        "survey:survey",
        "cinder",
        {"dump_dir": TEXT, "with_database": {"type": "bool", "required": True}, "recipe": {"type": "dict"}},
    ),
    "trial": Task(
        "trial:run",
        "lease",
        {
            "token": TEXT,
            "project": {},
            "types": WORDS,
            "timeout": NUMBER,
            "tries_api": {"type": "bool", "required": True},
            "calls_scheduler": {"type": "bool", "required": True},
            "errands": ROWS,
        },
    ),
    "unpin": Task("pins:unpin", "lease", {"marks": MAPPING}),
}
