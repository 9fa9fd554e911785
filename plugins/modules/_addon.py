#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _addon
short_description: Run the add-on's command line
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import addon, module


def main() -> None:
    module.act({"args": {"type": "list", "elements": "str", "required": True}}, addon.command)


if __name__ == "__main__":
    main()
