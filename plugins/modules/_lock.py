#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _lock
short_description: Take or release the lease
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import lease, module


def main() -> None:
    spec = {"state": {"choices": ["taken", "released", "left"], "required": True}, "dead_run": {}}
    module.observe(spec, lease.change, read_only=False)


if __name__ == "__main__":
    main()
