#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _venv_stage
short_description: Install a release in a new virtual environment
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import module, venv


def main() -> None:
    spec = {
        "location": {"required": True},
        "requirement": {"required": True},
        "installer": {"choices": ["pip", "uv"], "required": True},
        "constraints": {},
        "find_links": {},
        "packages": {"type": "list", "elements": "str", "required": True},
    }
    module.act(spec, venv.stage)


if __name__ == "__main__":
    main()
