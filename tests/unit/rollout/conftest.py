from pathlib import Path

import pytest
import yaml
from ansible_collections.rollout.cinder.plugins.module_utils import _controller
from ansible_collections.rollout.cinder.plugins.module_utils._names import PIN_HOST
from ansible_collections.rollout.cinder.plugins.plugin_utils._input import settings
from ansible_collections.rollout.cinder.plugins.plugin_utils._plan import planner
from ansible_collections.rollout.cinder.plugins.plugin_utils._plan.cloud import Cloud
from ansible_collections.rollout.cinder.plugins.plugin_utils._plan.steps import ORDER

from .fake_cloud import FakeCloud

ROLE = Path(__file__).parents[3] / "roles/rollout"
OPTIONS = yaml.safe_load((ROLE / "meta/argument_specs.yml").read_text())["argument_specs"]["main"]["options"]
KINDS = ("scheduler", "volume", "backup", "api")


def install(major):
    rpc = {"cinder-scheduler": "3.12", "cinder-backup": "2.4", "cinder-volume": "3.19" if major == 25 else "3.20"}
    return {
        "location": f"/r/{major}",
        "version": f"{major}.1.0",
        "rpc": rpc,
        "objects": "1.39",
        "revisions": ["a"],
        "heads": ["a"],
        "migrations": ["m"],
    }


class World:
    """A survey of a healthy stock cloud, for a test to spoil."""

    def __init__(self, size=3, major=25, clustered=True):
        self.hosts, self.rows, self.marks, self.jobs = {}, [], {}, []
        self.addon = {
            "schema": "absent",
            "gate": "shut",
            "rows_to_split": 0,
            "split_rows": 0,
            "sql": ["ALTER"],
            "stock_services": [],
        }
        self.revisions = ["a"]
        self.is_galera = False
        self.layout = {"target_is_named": False, "target_variable": "venv_target"}
        self.balancer = {"admin": True, "servers": [], "unlisted": []}
        for number in range(1, size + 1):
            self._add(f"c{number}", install(major), clustered)

    def _add(self, host, code, clustered):
        services = {}
        for kind in KINDS:
            name = f"{host}@b" if kind == "volume" else host
            services[kind] = {
                "unit": f"cinder-{kind}",
                "exists": True,
                "running": True,
                "age": 5000,
                "processes": [f"{kind}@0"],
                "answers": True,
                "location": code["location"],
                "version": code["version"],
                "addon": None,
                "grace": 60,
                "row_hosts": [] if kind == "api" else [name],
                "same_host_backups": False,
                "reads_drop_in": True,
                "site_options": [],
            }
            if kind != "api":
                cluster = "k@b" if clustered and kind == "volume" else None
                self.add_row(kind, name, cluster=cluster, rpc=code["rpc"][f"cinder-{kind}"])
        self.balancer["servers"].append(
            {"backend": "cinder_api", "name": host, "own_name": host, "up": True, "drained_by_us": False}
        )
        self.hosts[host] = {
            "services": services,
            "active": {**code, "addon": None, "half": False},
            "target": None,
            "target_location": None,
            "addon_builds": [],
            "obstacles": [],
            "drivers": [],
            "free": dict.fromkeys(("release", "addon", "dump"), 2**40),
        }

    def add_row(self, kind, host, **fields):
        row = {"binary": f"cinder-{kind}", "host": host, "cluster": None, "zone": "nova", "disabled": 0}
        self.rows.append({**row, "disabled_reason": None, "rpc": "1.0", "objects": "1.39", "silent_for": 1, **fields})

    def row(self, kind, host):
        return next(row for row in self.rows if (row["binary"], row["host"]) == (f"cinder-{kind}", host))

    def seen(self, kind, host):
        return self.hosts[host]["services"][kind]

    def stage(self, major):
        for survey in self.hosts.values():
            survey.update(target=install(major), addon_builds=["build"])

    def switch(self, major, addon):
        """Every process restarted on this code."""
        code = install(major)
        for survey in self.hosts.values():
            survey["active"].update(code, addon=addon)
            for seen in survey["services"].values():
                seen.update(location=code["location"], version=code["version"], addon=addon)
        for row in self.rows:
            row["rpc"] = row["rpc"] if "pin" in row["host"] else code["rpc"][row["binary"]]

    def pin(self, major, **variables):
        """As after the steps stage, pin and schema_expand."""
        self.stage(major)
        pin = self.plan(release=major, **variables)["steps"]["pin"]
        self.marks["journey"] = pin["rollout"]
        self.marks.update(dict.fromkeys(("done:stage", "done:schema_expand"), pin["rollout"]["key"]))
        self.addon["schema"] = "absent" if variables.get("addon_state") == "absent" else "current"
        for row in pin["rows"]:
            self.add_row(row["binary"].removeprefix("cinder-"), PIN_HOST, rpc=row["rpc"], disabled=1)

    def restart(self, host, kinds, major, addon="build", age=5000):
        """As after a wave of this run, with its trial."""
        code = install(major)
        self.hosts[host]["active"].update(code, addon=addon)
        for kind in kinds:
            seen = self.seen(kind, host)
            seen.update(location=code["location"], version=code["version"], addon=addon, age=age)
            proof = {"key": self.marks["journey"]["key"], "run": "us", "processes": seen["processes"], "tried": True}
            self.marks[f"proven:{kind}:{host}"] = proof

    def roll(self, major, addon="build", age=5000):
        self.switch(major, addon)
        for host in self.hosts:
            self.restart(host, KINDS, major, addon, age)

    def cloud(self, **variables):
        base = settings.normalise({f"rollout_{name}": value for name, value in variables.items()}, OPTIONS)
        by_host = {host: {**base, "haproxy_server": host, "layout_data": self.layout} for host in (*self.hosts, "lb")}
        for survey in self.hosts.values():
            survey["target_location"] = f"/r/{base['release']}"
        database = {"rows": self.rows, "marks": self.marks, "jobs": self.jobs, "addon": self.addon, "down_time": 60}
        database["server"] = {"version": "10.11", "size": 2**30, "revisions": self.revisions}
        database["server"]["is_galera"] = self.is_galera
        return Cloud(by_host, self.hosts, database, {"lb": self.balancer} if self.balancer else {})

    def plan(self, action="upgrade", known=None, **variables):
        start = {**START, "run": {**START["run"], "action": action}}
        return planner.plan(self.cloud(**variables), {**KNOWN, "start": start, **(known or {})})


START = {
    "run": {"id": "us", "action": "upgrade", "who": "op@desk", "since": "now"},
    "began": 0,
    "is_role": False,
    "dry_run": False,
    "steps": list(ORDER),
    "named_steps": [],
    "forks": 5000,
    "build": "build",
    "drop_in_options": _controller.drop_in_options(),
    "left_out": [],
}
KNOWN = {
    "api": {"hosts": ["c1"]},
    "fit": {"misfits": [], "untested": []},
    "dump_problem": "",
    "dead_run": None,
    "outcomes": {},
}


@pytest.fixture(scope="session")
def make_world():
    return World


@pytest.fixture
def world():
    return World()


@pytest.fixture
def start():
    return dict(START)


@pytest.fixture
def options():
    return OPTIONS


@pytest.fixture
def cloud(world, tmp_path):
    fake = FakeCloud(world, install, tmp_path)
    yield fake
    fake.server.shutdown()
    fake.server.server_close()
