#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _refresh
short_description: Make services read the version caps again
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import module, refresh


def main() -> None:
    module.act({"services": {"type": "list", "elements": "dict", "required": True}}, refresh.refresh)


if __name__ == "__main__":
    main()
