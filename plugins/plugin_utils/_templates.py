"""Jinja, for the layouts' data and for the files that a run writes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache

import jinja2

from ..module_utils._controller import COLLECTION
from ..module_utils._jobs import describe_jobs
from ..module_utils._text import duration

ONE_NAME = re.compile(r"\{\{ (\w+) \}\}")
JINJA = jinja2.Environment(
    loader=jinja2.FileSystemLoader(COLLECTION / "roles/report/templates"),
    autoescape=jinja2.select_autoescape(["html.j2"], default_for_string=False),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
JINJA.filters.update(duration=duration, describe_jobs=describe_jobs)
_compile = cache(JINJA.from_string)


def render(name: str, **values: object) -> str:
    return JINJA.get_template(name).render(values)


def fill(data: object, values: Mapping[str, object]) -> object:
    """Render each text in the data. A name that stands alone keeps its value's type."""
    if isinstance(data, dict):
        return {key: fill(value, values) for key, value in data.items()}
    if isinstance(data, list):
        return [fill(value, values) for value in data]
    if not isinstance(data, str) or "{{" not in data:
        return data
    return values[alone[1]] if (alone := ONE_NAME.fullmatch(data)) else _compile(data).render(values)
