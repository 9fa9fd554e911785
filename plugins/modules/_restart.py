#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _restart
short_description: Drain, restart and prove a host's services
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import drain, module


def main() -> None:
    spec = {
        "services": {"type": "list", "elements": "dict", "required": True},
        "expect": {"type": "dict", "required": True},
        "give_up": {"type": "list", "elements": "str", "required": True},
        "drain_timeout": {"type": "int", "required": True},
        "start_timeout": {"type": "int", "required": True},
        "only_wait": {"type": "bool", "default": False},
        "progress": {"type": "dict", "default": {}},
    }
    module.act(spec, drain.roll)


if __name__ == "__main__":
    main()
