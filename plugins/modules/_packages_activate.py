#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _packages_activate
short_description: Install a package version and choose the add-on, restarting nothing
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import apt, module


def main() -> None:
    module.act({"location": {"required": True}, "build": {}}, apt.activate)


if __name__ == "__main__":
    main()
