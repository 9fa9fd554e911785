"""Install a program from conda-forge into a directory: conda_install.py SPECIFICATION DIRECTORY."""

import asyncio
import os
import sys

import rattler


async def install(specification: str, directory: str) -> None:
    records = await rattler.solve(["conda-forge"], [specification], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, directory, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
    os._exit(0)  # rattler's threads can crash Python's orderly exit.
