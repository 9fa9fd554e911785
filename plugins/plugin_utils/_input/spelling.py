"""Names and values as people type them, and as YAML, INI and `-e` then hand them over."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import TypedDict

import yaml

from ...module_utils._errors import RolloutError

PREFIX = "rollout_"
# A comma inside brackets or before a comparison is part of a requirement, as in `driver[a,b]>=1,<2`.
LIST_ITEM = re.compile(r"(?:\[[^][]*\]|\s*[<>=!~]=\s*|,\s*(?=[<>=!~])|[^\s,])+")
SERIES = re.compile(r"20\d\d\.[12]")


class VariableSpec(TypedDict, total=False):
    """A variable, as an argument spec describes it."""

    type: str
    description: str
    choices: list[str]
    default: object


@cache
def looks_ours(name: str) -> bool:
    """Whether a variable has our prefix, however misspelt."""
    if name.startswith((PREFIX, "_")):
        return name.startswith(PREFIX)
    return difflib.SequenceMatcher(None, _letters(name)[:7], "rollout").ratio() > 0.8


def check_names(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name in known or not looks_ours(name):
            continue
        # Without the exact prefix a variable may be another role's, so only a near miss counts.
        certain = name.startswith(PREFIX)
        by_letters = {_letters(option): option for option in known}
        close = difflib.get_close_matches(_letters(name), by_letters, n=1, cutoff=0.7 if certain else 0.9)
        if close or certain:
            remedy = f"Did you mean {by_letters[close[0]]}?" if close else "Remove it."
            raise RolloutError(f"There is no variable {name}. {remedy}")


def tidy(name: str, value: object, option: VariableSpec) -> object:
    """The value that was meant, ready for Ansible's own conversion to the option's type."""
    kind = option["type"]
    # Settings appear in verbose output and in process lists, so they may hold no secret.
    if isinstance(value, dict) and kind != "dict":
        raise RolloutError(f"{name} is a mapping. Give it a plain value; credentials belong in clouds.yaml.")
    if re.search(r"://[^/\s]*:[^/\s]*@", str(value)):
        raise RolloutError(f"{name} holds a password. Put that in the hosts' netrc file instead.")
    # Elsewhere an empty value means unset. Here the default may be the opposite of what was meant.
    if (kind == "bool" or name == f"{PREFIX}addon_state") and (value is None or not str(value).strip()):
        wanted = " or ".join(option.get("choices", ("true", "false")))
        raise RolloutError(f"{name} is empty. Give it {wanted}, or remove it.")
    if isinstance(value, str):
        return _from_text(name, value.strip(), option)
    if isinstance(value, list) and kind != "list":
        raise RolloutError(f"{name} is the list {value}. Give it one value, with no comma or brackets.")
    if isinstance(value, bool) and kind != "bool":
        wanted = " or ".join(option.get("choices", ())) or (
            "a number" if kind in ("int", "float") else "text, in quotes"
        )
        raise RolloutError(f"{name} was read as {str(value).lower()}, but is not a switch. Give it {wanted}.")
    if isinstance(value, float) and kind == "str" and not SERIES.fullmatch(str(value)):
        raise RolloutError(f"{name} was read as the number {value}, which drops any zero at its end. Quote it.")
    return value


def _from_text(name: str, text: str, option: VariableSpec) -> object:
    if re.search(r"\s[#;](\s|$)", text):
        raise RolloutError(
            f"{name} is {text!r}. Under [group:vars], INI takes a comment for part of the value. Give it its own line."
        )
    if swallowed := re.search(rf"[,;\s]({PREFIX}\w+)\s*[=:]", text):
        raise RolloutError(f"The value of {name} runs on into {swallowed[1]}. Give each variable its own -e, or line.")
    if (option["type"], text[:1]) in (("list", "["), ("dict", "{")):
        try:
            return yaml.load(text, Loader=yaml.BaseLoader)
        except yaml.YAMLError:
            raise RolloutError(
                f"{name} is {text!r}, which has an open bracket or quote. With -e, a space ends the value: "
                "leave the spaces out."
            ) from None
    if name == f"{PREFIX}canary_volume_type":
        # A type's name may have spaces.
        return [word.strip() for word in text.split(",") if word.strip()]
    if option["type"] == "list":
        return LIST_ITEM.findall(text)
    return text.lower() if "choices" in option else text


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
