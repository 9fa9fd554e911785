"""Where the lab keeps things."""

import os
import sys
from pathlib import Path

NAME = "rollout-cinder-lab"

PACKAGE = Path(__file__).resolve().parent
UV = Path(sys.executable).with_name("uv")

# What a checkout needs to reach the lab.
ACCESS = PACKAGE.parents[1] / ".lab"
INVENTORY = ACCESS / "inventory.yml"
SSH_CONFIG = ACCESS / "ssh_config"
CLOUDS = ACCESS / "clouds.yaml"

# Builds, shared by all checkouts.
CACHE = (Path("/var/cache") if os.geteuid() == 0 else Path.home() / ".cache") / NAME
WHEELHOUSE = CACHE / "wheels"
LAYERS = CACHE / "layers"

# The running lab. A machine has one, whichever checkout started it.
STATE = Path("/var/lib") / NAME
OPTIONS = STATE / "options.json"
SHARED = STATE / "shared" / "root"
SSH_SOCKETS = STATE / "ssh"
