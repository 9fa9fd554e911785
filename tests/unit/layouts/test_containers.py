import copy
import json
from dataclasses import fields

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host.config import HostConfig
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.choice import layout_of
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.containers import (
    engine,
    replacements,
    settings,
)
from ansible_collections.rollout.cinder.plugins.module_utils._host.system import units

LOGS = "/var/lib/docker/volumes/kolla_logs/_data"
IMAGE = {
    "Id": "sha256:old",
    "Config": {
        "Env": ["PATH=/old/bin"],
        "Labels": {"kolla_version": "19"},
        "User": "cinder",
        "Entrypoint": ["dumb-init", "--"],
        "Cmd": ["kolla_start"],
    },
}


def container(name="cinder_volume", tag="old", source="/etc/kolla/cinder-volume"):
    """As Docker describes one."""
    return {
        "Id": f"id-of-{name}",
        "Name": f"/{name}",
        "Image": f"sha256:{tag}",
        "State": {"Running": False, "Pid": 0},
        "Path": "dumb-init",
        "Args": ["--", "kolla_start"],
        "Config": {
            **IMAGE["Config"],
            "Image": f"registry:5000/kolla/cinder-volume:{tag}",
            "Hostname": "storage1",
            "Env": ["SECRET=hunter2", "PATH=/old/bin"],
            "Labels": {"kolla_version": "19", "team": "storage"},
        },
        "HostConfig": {
            "Binds": [f"{source}/:/var/lib/kolla/config_files/:ro"],
            "NetworkMode": "host",
            "IpcMode": "host",
            "Privileged": True,
            "ShmSize": 67108864,
            "Tmpfs": {"/var/lib/cinder/conversion": ""},
            "Ulimits": [{"Name": "nofile", "Soft": 1, "Hard": 2}],
            "LogConfig": {"Type": "json-file", "Config": {"max-size": "50m"}},
            "Sysctls": None,
        },
        "Mounts": [
            {"Source": source, "Destination": "/var/lib/kolla/config_files", "RW": False, "Propagation": "rprivate"},
            {"Source": LOGS, "Destination": "/var/log/kolla/", "RW": True, "Propagation": "rprivate"},
            {"Source": "/dev", "Destination": "/dev", "RW": True, "Propagation": "rprivate"},
        ],
    }


@pytest.mark.parametrize(
    ("reference", "parts"),
    [
        ("registry:5000/kolla/api:2025.1", ("registry:5000/kolla/api", "2025.1")),
        ("registry:5000/api", ("registry:5000/api", "latest")),
        ("api@sha256:abc", ("api", "sha256:abc")),
    ],
)
def test_references(reference, parts):
    assert engine.split_reference(reference) == parts


def test_what_the_deployment_chose_is_kept_and_what_the_image_gave_is_not():
    assert settings.create_arguments(container(), IMAGE, "new", ["a:/b"]) == [
        *("--privileged", "--network=host", "--ipc=host", "--tmpfs=/var/lib/cinder/conversion", "--ulimit=nofile=1:2"),
        *("--log-driver=json-file", "--log-opt=max-size=50m", "--label=team=storage", "--hostname=storage1"),
        *("--volume=a:/b", "new"),
    ]
    assert settings.environment(container(), IMAGE) == ["SECRET=hunter2"]


def test_a_containers_own_command_is_kept():
    own = container()
    own["Config"].update(Entrypoint=["tini", "-g"], Cmd=["cinder-volume"])
    assert settings.create_arguments(own, IMAGE, "new", [])[-4:] == ["--entrypoint=tini", "new", "-g", "cinder-volume"]


def test_every_lost_setting_is_named_and_no_value_is():
    old, new = container(), container()
    assert settings.losses(old, IMAGE, new, []) == []
    old["HostConfig"]["Sysctls"] = {"net.core.somaxconn": "1"}
    old["Config"]["Healthcheck"] = {"Test": ["CMD", "true"]}
    new["Mounts"].pop()
    new["Config"]["Env"] = []
    assert settings.losses(old, IMAGE, new, []) == [
        "Healthcheck",
        "Sysctls",
        "the mount at /dev",
        "the variable SECRET",
    ]


@pytest.mark.parametrize(("namespaces", "mode"), [(["pid"], "host"), (["pid", "ipc"], "shareable")])
def test_old_podmans_word_on_ipc_is_checked(tmp_path, monkeypatch, namespaces, mode):
    (tmp_path / "oci").write_text(json.dumps({"linux": {"namespaces": [{"type": name} for name in namespaces]}}))
    said = {"Name": "one", "HostConfig": {"IpcMode": "shareable"}, "OCIConfigPath": str(tmp_path / "oci")}
    monkeypatch.setattr(engine.Engine, "_inspect", lambda *args: json.dumps([said]))
    assert engine.Engine("podman").containers("one")["one"]["HostConfig"]["IpcMode"] == mode


@pytest.fixture
def make_layout(tmp_path, monkeypatch):
    copies = [{"source": "/var/lib/kolla/config_files/cinder.conf", "dest": "/etc/cinder/cinder.conf"}]
    manifest = {"command": "cinder-volume --config-file /etc/cinder/cinder.conf", "config_files": copies}
    (tmp_path / "config.json").write_text(json.dumps(manifest))
    (tmp_path / "cinder.conf").touch()
    monkeypatch.setattr(replacements, "LIST", tmp_path / "replacements")

    def make(tags, listed="", tagged="sha256:old", command="/usr/bin/docker start -a cinder_volume"):
        found = {name: container(name, tag, str(tmp_path)) for name, tag in tags.items()}
        replacements.LIST.write_text(listed)
        monkeypatch.setattr(engine.Engine, "containers", lambda *args: copy.deepcopy(found))
        monkeypatch.setattr(engine.Engine, "image", lambda *args: {**IMAGE, "Id": tagged})
        unit = units.Unit("kolla.service", True, "active", 1, "", f"{{ path=x ; argv[]={command} ; }}", False)
        monkeypatch.setattr(units, "show", lambda name: unit)
        layout = {"store": "images", "units": {"volume": "kolla"}, "engine": None, "containers": {}}
        paths = {"drop_in": "/etc/cinder/cinder.conf.d/90.conf", "addon_root": "/opt/addon"}
        return layout_of(
            HostConfig(**{**{field.name: None for field in fields(HostConfig)}, **paths, "layout": layout})
        )

    return make


@pytest.mark.parametrize(
    ("tags", "old_id", "active"),
    [
        ({"cinder_volume": "old", "waiting": "new"}, "id-of-cinder_volume", "new"),
        ({"waiting": "new"}, "id-of-cinder_volume", "new"),
        ({"cinder_volume": "old"}, "id-of-cinder_volume", "old"),
        ({"cinder_volume": "redeployed", "waiting": "new"}, "an earlier one", "redeployed"),
    ],
    ids=["waiting", "half swapped", "pruned", "recreated by the deployment tool"],
)
def test_what_the_next_start_runs(make_layout, tags, old_id, active):
    assert make_layout(tags, f"cinder_volume {old_id.replace(' ', '-')} waiting\n").active() == active


def test_a_one_off_container_reads_the_configuration_and_shows_and_writes_nothing(make_layout, tmp_path):
    layout = make_layout({"cinder_volume": "old"})
    argv = layout.argv("cinder-manage", "new")
    assert layout.config_args("volume") == ["--config-file", f"{tmp_path}/cinder.conf"]
    assert [word for word in argv if word.startswith("--volume")] == [
        f"--volume={tmp_path}:/var/lib/kolla/config_files:ro",
        f"--volume={tmp_path}/cinder.conf:{tmp_path}/cinder.conf:ro",
    ]
    assert {"/usr/bin/docker", "--log-driver=none", "registry:5000/kolla/cinder-volume:new"} <= set(argv)
    assert "hunter2" not in str(argv)


def test_a_log_is_found_in_its_volume(make_layout):
    layout = make_layout({"cinder_volume": "old"})
    found = layout.log_files("volume", "/var/log/kolla/cinder/cinder-volume.log")
    assert list(map(str, found)) == [f"{LOGS}/cinder/cinder-volume.log"]


def test_a_tag_that_has_moved_stops_a_restart(make_layout):
    assert make_layout({"cinder_volume": "old"}).obstacles() == []
    (obstacle,) = make_layout({"cinder_volume": "old"}, tagged="sha256:pulled").obstacles()
    assert (obstacle["on"], obstacle["level"]) == ("volume", "fail")
    assert "docker tag sha256:old registry:5000/kolla/cinder-volume:old" in obstacle["remedy"]


def test_bad_input_says_what_to_set(make_layout):
    with pytest.raises(RolloutError, match="what follows the last colon"):
        make_layout({"cinder_volume": "old"}).resolve("kolla/cinder-api:2025.1")
    with pytest.raises(RolloutError, match="rollout_layout: custom"):
        make_layout({"cinder_volume": "old"}, command="/usr/bin/podman run --rm cinder").active()
    with pytest.raises(RolloutError, match="no container cinder_volume"):
        make_layout({}).active()
