#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _pin
short_description: Write or lift the pins, together with the marks that record it
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._common import Json
from ..module_utils._host import module
from ..module_utils._host.agent import Agent
from ..module_utils._host.site import Site


def pin(_site: Site, agent: Agent, state: str, rows: list[Json], marks: Json) -> Json:
    if state == "present":
        agent("pin", pins=rows, marks=marks)
    else:
        agent("unpin", marks=marks)
    return {}


def main() -> None:
    spec = {
        "state": {"choices": ["present", "absent"], "required": True},
        "rows": {"type": "list", "elements": "dict", "default": []},
        "marks": {"type": "dict", "required": True},
    }
    module.act(spec, pin)


if __name__ == "__main__":
    main()
