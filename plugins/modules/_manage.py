#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _manage
short_description: Run cinder-manage or cinder-status
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import manage, module


def main() -> None:
    spec = {
        "task": {"choices": ["early_upgrade_check", "upgrade_check", "db_sync", "online_migrations"], "required": True},
        "location": {"required": True},
    }
    module.act(spec, manage.run)


if __name__ == "__main__":
    main()
