"""Hosts and an API that answer from a World, so that the real ansible-playbook can run without a lab."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible_collections.rollout.cinder.plugins.module_utils._host.tasks import TASKS
from ansible_collections.rollout.cinder.plugins.module_utils._names import PIN_HOST
from ansible_collections.rollout.cinder.plugins.plugin_utils._api import QUOTAS

ROOT = Path(__file__).parents[3]


@dataclass
class Result:
    code: int
    output: str
    directory: Path

    def file(self, name):
        return json.loads((self.directory / "rollout-report" / name).read_text())

    @property
    def report(self):
        return self.file("report.json")

    @property
    def commands(self):
        return [choice["command"] for choice in self.report["next"]]


class FakeCloud:
    def __init__(self, world, install, directory):
        self.world, self._install, self.directory = world, install, directory
        self.calls, self.helpers, self.volumes, self.api_urls = [], set(), {}, {}
        # By host, task and perhaps location: what to answer instead.
        self.faults = {}
        # The services that fail on the new release, and those that stay busy, as (host, kind).
        self.broken, self.busy, self.off = set(), set(), set()
        self.new_api_fails = False
        self.dump_problem = ""
        # The services that start on the new release but do no work, and the arguments of each host's trials.
        self.useless, self.trials = set(), []
        # The services that start again once the next host restarts, and the call at which the controller is killed.
        self.crashing, self.kills_at = set(), None
        self.server = HTTPServer(("127.0.0.1", 0), type("Handler", (Handler,), {"cloud": self}))
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        groups = {f"cinder_{kind}": list(world.hosts) for kind in ("api", "scheduler", "volume", "backup")}
        groups = {name: {"hosts": dict.fromkeys(hosts)} for name, hosts in {"haproxy": ["lb"], **groups}.items()}
        variables = {"ansible_connection": "local", "rollout_cloud": "fake", "rollout_release": 26}
        variables.update(rollout_clouds_file=str(directory / "clouds.yaml"), rollout_venv_root="/r")
        self.write("hosts.yml", {"all": {"vars": variables, "children": groups}})
        endpoint = {"auth_type": "none", "block_storage_endpoint_override": f"{self.url}/v3"}
        self.write("clouds.yaml", {"clouds": {"fake": endpoint}})

    def write(self, name, content):
        (self.directory / name).write_text(yaml.safe_dump(content, sort_keys=False))

    def run(self, arguments, **environment):
        return self.shell(f"ansible-playbook -i hosts.yml {arguments}", **environment)

    def shell(self, command, **environment):
        environment = {
            "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
            "HOME": str(self.directory),
            "LANG": "C.UTF-8",
            "ANSIBLE_COLLECTIONS_PATH": str(ROOT / "collections"),
            "ANSIBLE_CALLBACK_PLUGINS": str(Path(__file__).with_name("callback_plugins")),
            "FAKE_CLOUD": self.url,
            **environment,
        }
        script = ["bash", "-c", f"exec 2>&1 </dev/null; {command}"]
        done = subprocess.run(script, cwd=self.directory, env=environment, capture_output=True, text=True, timeout=600)
        return Result(done.returncode, done.stdout, self.directory)

    @property
    def releases(self):
        return {seen["version"][:2] for host in self.world.hosts.values() for seen in host["services"].values()}

    @property
    def pinned(self):
        return any(row["host"] == PIN_HOST for row in self.world.rows)

    @property
    def drained(self):
        return {server["name"] for server in self.world.balancer["servers"] if server["drained_by_us"]}

    def api(self, method, path, body):
        if self.new_api_fails and all(self.world.seen("api", host)["version"] > "26" for host in self.world.hosts):
            return 500, {"computeFault": {"message": "No module named memcache"}}
        if path == "/idle":
            return 409 if self.helpers or "lock" in self.world.marks else 200, {}
        if path.endswith("os-services"):
            return 200, {"services": self.world.rows}
        if "types" in path:
            default = {"id": "t1", "name": "plain"}
            return 200, {} if path.endswith("encryption") else {"volume_types": [default], "volume_type": default}
        if path.endswith("limits"):
            return 200, {"limits": {"absolute": dict.fromkeys((most for most, _used in QUOTAS.values()), -1)}}
        if "qos-specs" in path or "backups" in path or "attachments" in path:
            return 200, {"qos_specs": [], "backups": [], "attachments": []}
        if method == "POST":
            self.calls.append(("api", "canary"))
            addon = {"backup_status": None} if self.world.seen("api", "c1")["addon"] else {}
            self.volumes["v1"] = {**body["volume"], **addon, "id": "v1", "status": "available", "attachments": []}
        if method == "DELETE":
            return 202, self.volumes.pop("v1")
        if "detail" in path:
            return 200, {"volumes": list(self.volumes.values())}
        return (200, {"volume": self.volumes["v1"]}) if self.volumes else (404, {})

    def module(self, host, become, task, arguments=None, site=None):
        if task == "repair":
            return {"findings": []}
        if host in self.off:
            return {"unreachable": True}
        self.calls.append((host, task))
        if (host, task) == self.kills_at:
            os.kill(site["run"]["pid"], signal.SIGKILL)
        if fault := self.faults.get((host, task)) or self.faults.get((host, task, arguments.get("location"))):
            return {"failed": True, "msg": fault}
        assert become
        if site:
            self.api_urls[host] = site["api_url"]
        if site and site["keeps_helper"]:
            self.helpers.add(host)
        if site and task not in ("survey", "lock", "addon_fit", "dump_check", "logs"):
            assert site["holds_lease"] and self.world.marks["lock"]["id"] == site["run"]["id"]
        marks = arguments.pop("then_mark", {})
        assert not ArgumentSpecValidator(TASKS[task].arguments).validate(arguments).error_messages
        result = getattr(self, f"_{task}", lambda *_, **__: None)(host, site, **arguments) or {}
        self._set(marks)
        return result

    def _set(self, marks):
        self.world.marks = {name: value for name, value in {**self.world.marks, **marks}.items() if value is not None}

    def _detect(self, host, _site, signs):
        return {"matches": ["venv"], "hostname": host}

    def _survey(self, host, site, dump_dir, with_database, recipe):
        database = self.world.cloud().database if with_database else None
        return {"survey": {**self.world.hosts[host], "target_location": site["layout"]["target"]}, "database": database}

    def _haproxy_survey(self, _host, _site, **_):
        return {"survey": self.world.balancer}

    def _haproxy_drain(self, _host, _site, servers, **_):
        self._steer(servers, drained=True)
        return {"obstacle": "", "is_leased": False}

    def _haproxy_restore(self, _host, _site, servers, **_):
        self._steer(servers, drained=False)

    def _haproxy_pause(self, _host, _site, **_):
        return {"seconds": 8, "obstacle": ""}

    def _alter_ready(self, _host, _site):
        return {"clock": 0}

    def _alter(self, host, site, args, **_):
        """The first try meets a job."""
        if self.calls.count((host, "alter")) == 1:
            return {"obstacle": "1 jobs did not end"}
        self._addon(host, site, args)
        return {"obstacle": ""}

    def _steer(self, servers, drained):
        for server in self.world.balancer["servers"]:
            if server["name"] in servers:
                server.update(drained_by_us=drained, up=not drained)

    def _lock(self, host, site, state, dead_run=None):
        if state != "left":
            self._set({"lock": {**site["run"], "remaining": 60} if state == "taken" else None})
        if state != "taken":
            self.helpers.discard(host)

    def _stage(self, host, _site, location, **_):
        self.world.hosts[host]["target"] = self._install(int(location[-2:]))

    def _addon_stage(self, host, _site, build, location):
        self.world.hosts[host]["addon_builds"] = [build]

    def _addon_fit(self, _host, _site, location):
        return {"misfits": [], "untested": []}

    def _dump(self, _host, _site, directory):
        return {"path": f"{directory}/dump.sql.gz"}

    def _dump_check(self, _host, _site, directory):
        return {"problem": self.dump_problem}

    def _pin(self, _host, _site, rows, marks):
        for row in rows:
            self.world.add_row(row["binary"].removeprefix("cinder-"), PIN_HOST, rpc=row["rpc"], disabled=1)
        self._set(marks)

    def _unpin(self, _host, _site, marks):
        self.world.rows[:] = [row for row in self.world.rows if row["host"] != PIN_HOST]
        self._set(marks)

    def _addon(self, _host, _site, args):
        if args[0] == "db":
            self.world.addon["schema"] = "current" if args[1] == "sync" else "absent"
        elif args[0] == "gate":
            self.world.addon["gate"] = args[1]

    def _activate(self, host, _site, location, build):
        self.world.hosts[host]["active"].update(self._install(int(location[-2:])), addon=build)

    def _custom_check(self, host, site, step, location, build, found):
        if found and step == "stage":
            self._stage(host, site, location)
        elif found:
            self._activate(host, site, location, build)
        return {"found": {"active": self.world.hosts[host]["active"]["location"]}, "directory": None}

    def _refresh(self, _host, _site, services):
        self._set(dict.fromkeys(service["stale_mark"] for service in services))
        return {"silent": []}

    def _trial(self, host, _site, **arguments):
        def fails(kind, hosts):
            return any((one, kind) in self.useless and self.world.seen(kind, one)["version"] > "26" for one in hosts)

        self.trials.append((host, arguments))
        is_new = self.world.seen("api", host)["version"] > "26"
        if (self.new_api_fails and is_new) or fails("api", [host]):
            return {"began": 0, "failure": {"errand": None, "problem": "The API answered 500.", "suspects": ["api"]}}
        for errand in arguments["errands"]:
            for kind in ("scheduler", "volume", "backup"):
                if errand[kind] and fails(kind, errand[kind]["hosts"]):
                    return {"began": 0, "failure": {"errand": errand, "problem": "It is error.", "suspects": [kind]}}
        return {"began": 0}

    def _logs(self, host, _site, kind, since):
        return {"cause": f"What {kind} on {host} wrote."}

    def _restart(self, host, _site, services, expect, only_wait=False, **_):
        events, active = {}, self.world.hosts[host]["active"]
        for other, kind in self.crashing:
            self.world.seen(kind, other)["processes"] = ["another"]
        for service in services:
            kind, event = service["kind"], {"outcome": "serving"}
            if (host, kind) in self.busy:
                job = {"resource": "backup", "id": "b1", "status": "creating", "age": 9}
                event = {"outcome": "deferred" if service["deferrable"] else "busy", "jobs": [job]}
            elif only_wait:
                continue
            elif service["verb"] == "stop":
                event = {"outcome": "stopped"}
                self.world.seen(kind, host)["running"] = False
            elif (host, kind) in self.broken and active["version"] > "26":
                event = {"outcome": "failed", "problem": "it exited while starting", "log": "No such driver."}
            else:
                self.world.seen(kind, host).update(expect, version=active["version"], running=True)
                event["processes"] = self.world.seen(kind, host)["processes"] = [f"{kind}@{len(self.calls)}"]
                self._set({service["stale_mark"]: None})
            events[kind] = {"began": 0, "ended": 1, **event}
        failed = any(event["outcome"] == "failed" for event in events.values())
        return {"events": events, "has_failure": failed} if events else {}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if self.path == "/module":
            status, reply = 200, self.cloud.module(**body)
        elif re.fullmatch(r"/(v3/?)?", self.path):
            version = {"id": "v3.0", "status": "CURRENT", "links": [{"rel": "self", "href": f"{self.cloud.url}/v3"}]}
            status, reply = 200, {"versions": [version]}
        else:
            status, reply = self.cloud.api(self.command, self.path, body)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass
