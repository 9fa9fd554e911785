#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _addon_fit
short_description: Ask whether the add-on fits an installed Cinder
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import addon, module


def main() -> None:
    module.observe({"location": {"required": True}}, addon.fit)


if __name__ == "__main__":
    main()
