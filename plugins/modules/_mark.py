#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _mark
short_description: Record progress in the database
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import module


def main() -> None:
    module.act({}, lambda _site, _agent: {"changed": False})


if __name__ == "__main__":
    main()
