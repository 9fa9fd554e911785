#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _dump
short_description: Dump Cinder's database
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import dump, module


def main() -> None:
    module.act({"directory": {"required": True}}, dump.write)


if __name__ == "__main__":
    main()
