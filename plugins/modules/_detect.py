#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _detect
short_description: Look for the signs of each layout and preset
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import detect, edge


def main() -> None:
    edge.run({"signs": {"type": "dict", "required": True}}, detect.look, read_only=True)


if __name__ == "__main__":
    main()
