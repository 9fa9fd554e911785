#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _addon_stage
short_description: Put the add-on's files on a host
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import addon, module


def main() -> None:
    module.act({"build": {"required": True}, "location": {"required": True}}, addon.stage)


if __name__ == "__main__":
    main()
