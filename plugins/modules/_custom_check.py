#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _custom_check
short_description: Stand before and after the operator's own tasks
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import custom, module


def main() -> None:
    spec = {"step": {"required": True}, "location": {"required": True}, "build": {}, "found": {"type": "dict"}}
    module.act(spec, custom.check)


if __name__ == "__main__":
    main()
