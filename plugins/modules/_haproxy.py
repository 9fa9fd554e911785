#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _haproxy
short_description: Survey HAProxy, or take API servers out of it and put them back
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import edge, haproxy


def main() -> None:
    spec = {
        "socket_path": {"required": True},
        "backends": {"type": "list", "elements": "str", "required": True},
        "state": {"choices": ["surveyed", "drained", "restored"], "required": True},
        "servers": {"type": "list", "elements": "str", "default": []},
        "timeout": {"type": "int", "default": 0},
    }
    edge.run(spec, haproxy.apply, read_only=True)


if __name__ == "__main__":
    main()
