"""How ansible-playbook was called: to repeat it, and to refuse what Ansible would silently ignore."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import yaml
from ansible import constants, context
from ansible.parsing.splitter import parse_kv

from ...module_utils._controller import COLLECTION
from ...module_utils._errors import RolloutError
from ...module_utils._text import scrub
from .._report.command import Command, Option, variable
from . import spelling

# Where Ansible puts the words of an `-e` that are not name=value.
STRAY_WORDS = "_raw_params"
ANSIBLES_TAGS = ("all", "always", "never", "tagged", "untagged")
SHORT_FLAGS = {"inventory": "-i", "remote_user": "-u", "subset": "-l", "verbosity": "-v"}
# Any other variable that is not ours may be a secret.
HARMLESS = re.compile(
    r"ansible_(ssh_|become_)?(user|port|host|private_key_file|pipelining|timeout|method)"
    r"|ansible_(become|connection|python_interpreter)"
)


def this_command() -> Command:
    # Importing it checks the terminal, which only ansible-playbook's own process can pass.
    from ansible.cli.playbook import PlaybookCLI

    cli = PlaybookCLI(["ansible-playbook"])
    cli.init_parser()
    given, options = context.CLIARGS, []
    defaults = {"inventory": constants.DEFAULT_HOST_LIST, "tags": constants.TAGS_RUN or ["all"]}
    for action in {action.dest: action for action in cli.parser._actions if action.option_strings}.values():
        value, default = given.get(action.dest), defaults.get(action.dest, action.default)
        values, usual = (list(one) if isinstance(one, (list, tuple)) else [one] for one in (value, default))
        flag = SHORT_FLAGS.get(action.dest) or next(name for name in action.option_strings if name.startswith("--"))
        if not value or set(values) == set(usual):
            continue
        if action.dest == "extra_vars":
            options += [option for text in values for option in extra_variables(text)]
        elif action.dest in ("tags", "skip_tags"):
            options.append(Option(flag, ",".join(sorted(values))))
        elif action.nargs == 0:
            options += [Option(flag)] * int(value)
        else:
            options += [Option(flag, hidden=True) if _has_secret(one) else Option(flag, str(one)) for one in values]
    return Command(tuple(given["args"]), tuple(options))


def extra_variables(text: str) -> Iterator[Option]:
    """One option for each variable of an `-e`, so that one can be replaced. A file stays a file."""
    if text.startswith("@"):
        yield Option("-e", text)
        return
    for name, value in _variables(text).items():
        if name == STRAY_WORDS:
            is_ours = spelling.looks_ours(str(value)) and not _has_secret(value)
            yield Option("-e", str(value)) if is_ours else Option("-e", hidden=True)
        elif _may_show(name, value):
            yield variable(name, value)
        else:
            yield Option("-e", variable=name, hidden=True)


def check_extra_variables() -> None:
    for text in context.CLIARGS.get("extra_vars", ()):
        if not text.startswith("@") and (stray := _variables(text).get(STRAY_WORDS)):
            # Of a value that lost its quotes, only a name of ours is safe to show.
            name = next((word for word in re.findall(r"[\w-]+", str(stray)) if spelling.looks_ours(word)), None)
            raise RolloutError(
                f"An -e holds {f'{name} in ' if name else ''}text that is not name=value, which Ansible ignores. "
                f"Write -e {name or 'name'}=value, with no colon and no space, or -e @file for a file."
            )


def check_tags(known: Collection[str]) -> None:
    """A tag that nothing has selects no step, or skips none."""
    playbooks = [Path(name) for name in context.CLIARGS["args"]]
    theirs = [path for path in playbooks if path.is_file() and COLLECTION.resolve() not in path.resolve().parents]
    their_words = {word for path in theirs for word in re.findall(r"[\w.-]+", path.read_text(errors="replace"))}
    for flag in ("tags", "skip_tags"):
        for tag in set(context.CLIARGS.get(flag, ())).difference(known, ANSIBLES_TAGS, their_words):
            close = difflib.get_close_matches(tag.lower(), known, n=1, cutoff=0.65)
            # A playbook that imports ours may have tags of its own, in files that are not seen here.
            # Tools such as Molecule skip tags of their own in every playbook that they run.
            if close or (flag == "tags" and not theirs):
                raise RolloutError(
                    f"--{flag.replace('_', '-')} names {tag!r}, which is not a tag of this playbook. "
                    + (f"Did you mean {close[0]}? " if close else "")
                    + (f"Its tags are {', '.join(known)}." if known else "It has none.")
                )


class _Loader(yaml.SafeLoader):
    """Reads !vault, !unsafe and their like as bytes, which are never shown."""


_Loader.add_multi_constructor("!", lambda _loader, _tag, _node: b"")


def _variables(text: str) -> Mapping[str, object]:
    return yaml.load(text, _Loader) if text.startswith(("{", "[")) else parse_kv(text)


def _may_show(name: str, value: object) -> bool:
    if isinstance(value, bytes) or _has_secret(f"{name}={value}"):
        return False
    if isinstance(value, dict):
        # Any other mapping is refused, and may be a cloud's credentials.
        return name in ("rollout_units", "rollout_containers")
    return spelling.looks_ours(name) or bool(HARMLESS.fullmatch(name))


def _has_secret(value: object) -> bool:
    return scrub(str(value)) != str(value) or "sshpass" in str(value)
