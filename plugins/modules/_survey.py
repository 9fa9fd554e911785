#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _survey
short_description: Survey a Cinder host
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import module, survey


def main() -> None:
    spec = {"dump_dir": {"required": True}, "with_database": {"type": "bool", "required": True}}
    module.observe(spec, survey.survey)


if __name__ == "__main__":
    main()
