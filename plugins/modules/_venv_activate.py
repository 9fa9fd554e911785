#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _venv_activate
short_description: Choose the virtual environment and add-on that services start with
description: [Private to the collection's roles. It may change in any release.]
author: [The rollout.cinder maintainers]
"""

from ..module_utils._host import module, venv


def main() -> None:
    module.act({"location": {"required": True}, "build": {}}, venv.activate)


if __name__ == "__main__":
    main()
