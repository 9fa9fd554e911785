"""Runs one test module under Tempest's interpreter, and prints each test's outcome as JSON."""

import json
import sys
import unittest
from typing import Any, cast

UNDECLARED_GLANCE_USER = (
    "cinder_tempest_plugin.api.volume.test_volume_backup.VolumesBackupsTest.test_incremental_backup"
)


class Outcomes(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        self.passed: list[unittest.TestCase] = []

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.passed.append(test)


def load(module: str) -> unittest.TestSuite:
    """The module's tests, fitted to a cloud that has only Cinder and Keystone."""
    tests: list[Any] = [
        test for case in unittest.defaultTestLoader.loadTestsFromName(module) for test in cast(Any, case)
    ]
    for test in tests:
        # Only tests that boot a server use the network, but its absence would skip their whole class.
        type(test).create_default_network = False
    return unittest.TestSuite(test for test in tests if test.id().partition("[")[0] != UNDECLARED_GLANCE_USER)


if __name__ == "__main__":
    result = Outcomes()
    load(sys.argv[1]).run(result)
    groups = (
        [(test, "passed") for test in result.passed],
        [(test, f"skipped: {reason}") for test, reason in result.skipped],
        [(test, f"failed: {trace}") for test, trace in result.errors + result.failures],
    )
    print(json.dumps({test.id().partition("[")[0]: outcome for group in groups for test, outcome in group}))
