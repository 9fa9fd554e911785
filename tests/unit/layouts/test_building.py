"""Staging in the venv layout: real environments and real installers, with made-up wheels and no package index."""

import base64
import hashlib
import json
import os
import subprocess
import sys
import threading
import zipfile
from dataclasses import fields, replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host import survey
from ansible_collections.rollout.cinder.plugins.module_utils._host.config import HostConfig
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.choice import layout_of
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.venv import (
    built_from,
    constraints,
    contents,
    environments,
)
from ansible_collections.rollout.cinder.plugins.module_utils._host.system import files, units
from ansible_collections.rollout.cinder.plugins.plugin_utils._input.recipe import recipe

# pip takes ten times as long.
INSTALLERS = os.environ.get("INSTALLERS", "uv").split()
S3, POSIX = "cinder.backup.drivers.s3.Driver", "cinder.backup.drivers.posix.Driver"
CINDER = {
    **{f"cinder/{kind}/rpcapi.py": "RPC_API_VERSION = '3.0'" for kind in ("scheduler", "volume", "backup")},
    "cinder/objects/base.py": "OBJ_VERSIONS.add('1.39')",
    "cinder/volume/drivers/nfs.py": "",
    "cinder/backup/drivers/posix.py": "import os, brick",
    "cinder/backup/drivers/s3.py": "from . import (  # The client.\n    posix,\n    clients as c,\n)",
    "cinder/backup/drivers/clients.py": "def make():\n    from boto import session",
    "cinder/backup/drivers/swift.py": "import swiftclient",
}
# It hands out the wheel that lies beside it, so building needs no index.
BACKEND = """import glob, shutil
def build_wheel(directory, *_, **__):
    return shutil.copy(glob.glob("*.whl")[0], directory).rpartition("/")[2]
build_editable = build_wheel
"""


def wheel(directory, name, version, *requires, code=None):
    info = f"{name}-{version}.dist-info"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    lines += [f"Requires-Dist: {line}" for line in requires]
    lines += [f"Provides-Extra: {extra}" for line in requires for extra in contents.EXTRA.findall(line)]
    texts = {**(code or {f"{name}.py": ""}), f"{info}/METADATA": "\n".join(lines)}
    texts[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    hashes = {file: base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()) for file, text in texts.items()}
    record = "".join(f"{file},sha256={hashes[file].decode().rstrip('=')},{len(text)}\n" for file, text in texts.items())
    directory.mkdir(parents=True, exist_ok=True)
    path = directory / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for file, text in {**texts, f"{info}/RECORD": f"{record}{info}/RECORD,,\n"}.items():
            archive.writestr(file, text)
    return path


def project(directory, version):
    for earlier in directory.glob("*.whl"):
        earlier.unlink()
    wheel(directory, directory.name, version)
    files.put(directory / "backend.py", BACKEND)
    system = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    files.put(directory / "pyproject.toml", system)
    return directory


def commit(directory):
    for command in ("init -q", "add -A", "-c user.name=a -c user.email=a@example.org commit -qm work"):
        subprocess.run(["git", *command.split()], cwd=directory, check=True)


class Host:
    """It runs Cinder 28, with a database driver that came with its release's constraints."""

    def __init__(self, root):
        self.root, self.wheels, self.old, self.new = root, root / "wheels", root / "28", root / "29"
        self.variables, self.drivers = {}, [POSIX]
        wheel(self.wheels, "cinder", "28.0.0", "brick[cache]", "boto", "swiftclient", code=CINDER)
        extras = 'boto<3; extra == "s3"', 'swiftclient; extra == "swift"'
        wheel(self.wheels, "cinder", "29.0.0", "brick[cache]>=2", *extras, code=CINDER)
        for version in "123":
            wheel(self.wheels, "brick", version, 'memcache; extra == "cache"')
            wheel(self.wheels, "plugin", version, "storpool")
            for name in ("boto", "swiftclient", "memcache", "pymysql", "storpool", "extra"):
                wheel(self.wheels, name, version)
        for release, version in ((28, 1), (29, 2)):
            pins = [f"{name}==={version}\n" for name in ("brick", "pymysql", "memcache")]
            files.put(root / f"constraints-{release}.txt", "".join(pins))
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.old], check=True)
        self.install("cinder==28.0.0", "pymysql", "boto==1", "-c", root / "constraints-28.txt")
        (root / "current").symlink_to(self.old)
        data = {"store": "directories", "link": str(root / "current")}
        self.layout = layout_of(HostConfig(**{**{field.name: None for field in fields(HostConfig)}, "layout": data}))

    def install(self, *what, into=None):
        python = (into or self.old) / "bin/python"
        subprocess.run(["uv", "pip", "install", "-qp", python, "--no-index", "-f", self.wheels, *what], check=True)

    @property
    def arguments(self):
        settings = {"python": None, "installer": "uv", "find_links": str(self.wheels), "packages": []}
        settings.update({"constraints": f"{self.root}/constraints-{{release}}.txt", **self.variables})
        how = recipe({"release": "29", **{f"venv_{name}": value for name, value in settings.items()}})
        return {"location": str(self.new), "recipe": how, "drivers": self.drivers}

    def stage(self, **variables):
        self.variables.update(variables)
        return self.layout.stage(self.arguments)

    def review(self, **variables):
        self.variables.update(variables)
        found = self.layout.review(self.arguments)
        return found.is_stale, " ".join(f"{one['level']}: {one['message']} {one['remedy']}" for one in found.obstacles)

    @property
    def versions(self):
        return {name: package.version for name, package in contents.read(self.new).items()}


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    for name, value in {"UV_CACHE_DIR": tmp_path / "cache", "UV_LINK_MODE": "copy", "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, str(value))
    return Host(tmp_path)


@pytest.fixture
def served(host):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=host.root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_plain_site_follows_the_constraints_and_hears_no_warning(host):
    assert host.review() == (False, "")
    assert host.stage() == {"remarks": ["moved pymysql from 1 to 2"], "notice": ""}
    assert host.versions == {"cinder": "29.0.0", "brick": "2", "memcache": "2", "pymysql": "2"}
    assert (host.review(), host.stage()) == ((False, ""), {"changed": False})
    files.link(host.root / "current", host.new)
    assert host.review() == (False, "")


def test_a_version_that_the_site_chose_is_kept_even_against_the_constraints(host, served):
    host.install("plugin==1", "storpool==1")
    for release in (28, 29):
        files.put(host.root / f"all-{release}.txt", f"-c constraints-{release}.txt\nstorpool===2  # Tested.\n")
    result = host.stage(constraints=f"http://{served}/all-{{release}}.txt")
    assert result["remarks"][0] == "kept plugin 1, storpool 1"
    assert [host.versions[name] for name in ("plugin", "storpool", "pymysql", "brick")] == ["1", "1", "2", "2"]
    host.stage(packages=["storpool==3", "plugin"])
    assert [host.versions[name] for name in ("plugin", "storpool")] == ["3", "3"]


def test_a_version_that_cannot_be_had_is_refused_with_the_way_out(host):
    host.install("storpool==1")
    next(host.wheels.glob("storpool-1*")).unlink()
    with pytest.raises(RolloutError, match=r"keep the site's storpool 1.*rollout_venv_packages"):
        host.stage()
    assert not host.new.exists()
    host.stage(packages=["storpool"])
    assert host.versions["storpool"] == "3"


def test_constraints_that_only_the_installer_can_read_still_work(host, monkeypatch):
    monkeypatch.setattr(constraints, "read", lambda _location: None)
    assert "not held at their versions" in host.stage()["notice"]
    assert host.versions["pymysql"] == "2"


@pytest.mark.parametrize("installer", INSTALLERS)
def test_each_package_comes_from_where_it_came(host, installer):
    git = project(host.root / "fromgit", "1")
    commit(git)
    local = wheel(host.root / "our wheels", "storpool", "1", code={"storpool.py": "ours"})
    host.install(
        f"git+{git.as_uri()}", local, project(host.root / "plain", "1"), "-e", project(host.root / "live", "1")
    )
    commit(project(git, "2"))
    for release in (28, 29):
        file = host.root / f"constraints-{release}.txt"
        files.put(file, files.read(file) + "storpool===2\n")
    assert host.stage(installer=installer)["notice"] == ""
    new = contents.read(host.new)
    names = ("fromgit", "storpool", "plain", "live")
    assert [(new[name].version, new[name].place) for name in names] == [
        ("1", str(place)) for place in (git, local, host.root / "plain", host.root / "live")
    ]
    assert new["live"].source["dir_info"]["editable"] and new["pymysql"].version == "2"


def test_a_source_that_is_gone_is_refused_before_anything_is_built(host):
    local = wheel(host.root / "home", "storpool", "1")
    host.install(local)
    local.unlink()
    assert f"fail: storpool was installed from {local}, which is gone. Put that back" in host.review()[1]
    assert host.review(packages=["storpool"]) == (False, "")


@pytest.mark.parametrize("installer", INSTALLERS)
def test_the_credentials_of_a_source_are_shown_nowhere(host, served, installer):
    remote = wheel(host.root / "remote", "vendor", "1")
    host.install(remote)
    url = f"http://me:hunter2@{served}/remote/{remote.name}?sig=hunter3"
    files.put(
        contents.read(host.old)["vendor"].record / "direct_url.json", json.dumps({"url": url, "archive_info": {}})
    )
    remote.rename(host.root / "away")
    with pytest.raises(RolloutError, match=f"(?s)vendor from http://{served}/remote/.*404") as error:
        host.stage(installer=installer)
    (host.root / "away").rename(remote)
    shown = [error.value, host.stage(installer="uv"), files.read(host.new / built_from.FILE)]
    assert host.versions["vendor"] == "1" and "hunter" not in str(shown)


def test_only_the_configured_drivers_get_a_library_that_became_an_extra(host):
    host.stage()
    host.drivers = [S3]
    is_stale, said = host.review()
    assert is_stale and "before a change to the configured drivers. stage builds it again" in said
    assert "added boto, for the configured drivers" in host.stage()["remarks"]
    assert (host.versions["boto"], "swiftclient" in host.versions) == ("2", False)


def test_what_the_new_environment_does_not_get_is_named(host):
    host.install(wheel(host.root / "fork", "brick", "1.5", 'memcache; extra == "cache"'))
    packages = environments.packages_directory(host.old)
    for name in ("cinder/volume/drivers/nfs.py", "cinder/volume/drivers/vendor.py", "cinder_backup_status.py"):
        files.put(packages / name, "# By hand.")
    edits, forks = host.stage()["notice"].splitlines()
    drivers = packages.relative_to(host.old) / "cinder/volume/drivers"
    assert f"does not get that: {drivers}/nfs.py, {drivers}/vendor.py. " in edits
    assert f"has brick from {host.root}/fork/" in forks and host.versions["brick"] == "2"


def test_a_changed_variable_builds_it_again_and_a_failure_keeps_what_was_there(host):
    host.stage()
    before = host.versions
    with pytest.raises(RolloutError, match="no-such-package"):
        host.stage(packages=["no-such-package"])
    assert host.versions == before and host.review(packages=[]) == (False, "")
    host.stage(packages=["extra"])
    assert host.versions == {**before, "extra": "3"} and not list(host.root.glob(".*"))
    files.put(host.root / "constraints-29.txt", "extra==1")
    assert "a change to the constraints file" in host.review()[1]


def test_the_survey_calls_a_stale_environment_not_staged(host, monkeypatch):
    monkeypatch.setattr(survey, "_service", lambda *_: {"drivers": host.drivers})
    monkeypatch.setattr(units, "show", lambda _unit: SimpleNamespace(command=""))
    host.layout.data.update(target=str(host.new), units={"backup": "unit"})
    host.layout.config = replace(host.layout.config, drop_in="/none", addon_root=str(host.root / "addon"))
    host.stage()
    arguments = {"dump_dir": "/", "recipe": host.arguments["recipe"]}
    assert survey._host(host.layout, None, arguments)["target"]["version"] == "29.0.0"
    host.drivers = [S3]
    found = survey._host(host.layout, None, arguments)
    assert (found["target"], found["drivers"], found["obstacles"][0]["level"]) == (None, [S3], "warn")


@pytest.mark.parametrize("reason", ["runs it", "changed by hand", "package by hand", "active", "not ours"])
def test_an_environment_that_is_someones_is_never_built_again(host, reason):
    host.stage()
    files.put(host.new / "witness", "")
    if reason == "changed by hand":
        files.put(environments.packages_directory(host.new) / "brick.py", "# Mended.")
    elif reason == "package by hand":
        host.install("storpool", into=host.new)
    elif reason == "active":
        files.link(host.root / "current", host.new)
    elif reason == "not ours":
        (host.new / built_from.FILE).unlink()
        assert host.review() == (False, "")
    python = host.new / "bin/python" if reason == "runs it" else sys.executable
    with subprocess.Popen([python, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as process:
        host.drivers = [S3]
        is_stale, said = host.review(packages=["extra"])
        assert host.stage() == {"changed": False}
    words = {"runs it": f"process {process.pid} runs it", "active": "lacks extra.", "not ours": "lacks extra, boto."}
    assert not is_stale and said.startswith("warn: ") and words.get(reason, "changed by hand") in said
    assert (host.new / "witness").exists()


def test_the_interpreter_is_the_operators_choice_and_must_be_new_enough(host):
    def python(name, script):
        files.put(host.root / name, f"#!/bin/sh\n{script}\n", mode=0o755)
        return str(host.root / name)

    assert "fail: /no/python is not a Python" in host.review(python="/no/python")[1]
    said = host.review(python=python("old", "echo 3.9 True"))[1]
    assert "is Python 3.9, and the target release needs 3.11" in said and "rollout_venv_python" in said
    said = host.review(python=python("bare", "echo 3.99 False"), installer="pip")[1]
    assert "python3.99-venv" in said and "warn: Cinder moves from Python" in said
    host.stage(python=python("own", f'echo "$@" >>"$0.asked"; exec {sys.executable} "$@"'), installer="uv")
    assert "-m venv" in files.read(host.root / "own.asked") and host.versions["cinder"] == "29.0.0"


def test_another_tools_environment_is_not_judged(host):
    host.layout.data["own_tool"] = True
    assert host.review(python="/no/python") == (False, "")
