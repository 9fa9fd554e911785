"""Runs the modules and the openstack command against the lab."""

import json
import os
import subprocess
import sys
import time

from lab import paths
from support.hosts import CHECKOUT, TOOLS

CLOUD_ENVIRONMENT = {"OS_CLIENT_CONFIG_FILE": str(paths.CLOUDS), "no_proxy": "*"}


def module(name, /, *, check_mode=False, fails=False, environment=None, **arguments):
    """A module's result. It runs in a process of its own as under Ansible, without Ansible's start-up time."""
    defaults = {} if environment else {"cloud": "lab", "clouds_file": str(paths.CLOUDS)}
    arguments = {**defaults, **arguments, "_ansible_check_mode": check_mode, "_ansible_diff": True}
    done = subprocess.run(
        [sys.executable, "-m", f"ansible_collections.rollout.cinder.plugins.modules.{name}"],
        input=json.dumps({"ANSIBLE_MODULE_ARGS": arguments}),
        env={"PYTHONPATH": str(CHECKOUT / "collections"), **(environment or {})},
        capture_output=True,
        text=True,
    )
    assert done.stdout.strip(), done.stderr
    result = json.loads(done.stdout)
    assert result.get("failed", False) == fails, result
    return result


def openstack(*arguments, cloud="lab", fails=False):
    done = subprocess.run(
        [TOOLS / "openstack", "--os-cloud", cloud, *arguments],
        env={**os.environ, **CLOUD_ENVIRONMENT},
        capture_output=True,
        text=True,
    )
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stderr if fails else done.stdout


def service_state(cloud, host):
    path = f"/os-services?binary=cinder-backup&host={host}"
    return cloud.call("GET", path, version="volume 3.0")["services"][0]["state"]


def wait_until(condition, what, timeout=120):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {timeout} s until {what}."
        time.sleep(0.2)
    return value
