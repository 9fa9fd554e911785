"""A service's configuration, read by the real oslo.config."""

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._inside import config

OPTIONS = {"volume_manager": ["ours"]}


@pytest.fixture
def directory(tmp_path, monkeypatch):
    """~/.cinder is searched as /etc/cinder is."""
    monkeypatch.setenv("HOME", str(tmp_path))
    directory = tmp_path / ".cinder/cinder.conf.d"
    directory.mkdir(parents=True)
    (directory / "site.conf").write_text("[DEFAULT]\nvolume_manager = theirs\n")
    (directory / "90.conf").write_text("[DEFAULT]\nvolume_manager = ours\n")
    return directory


def test_the_default_directory_is_read_without_a_flag(directory):
    found = config.describe("volume", [], {}, str(directory / "90.conf"), OPTIONS)
    assert found["reads_drop_in"]
    assert [(one["file"], one["values"]) for one in found["site_options"]] == [(f"{directory}/site.conf", ["theirs"])]


def test_another_directory_replaces_it_and_the_environment_counts(directory, tmp_path):
    flags, environment = ["--config-dir", str(tmp_path)], {"volume_manager": "set", "debug": "true"}
    found = config.describe("volume", flags, environment, str(directory / "90.conf"), OPTIONS)
    assert not found["reads_drop_in"]
    assert [one["values"] for one in found["site_options"]] == [["set"]]


@pytest.mark.parametrize(
    ("options", "file"),
    [
        ("", None),
        ("log_dir = /var/log/kolla/cinder", "/var/log/kolla/cinder/cinder-backup.log"),
        ("log_dir = /logs\nlog_file = own.log", "/logs/own.log"),
        ("log_dir = /logs\nlog_file = /elsewhere/own.log", "/elsewhere/own.log"),
    ],
)
def test_the_log_file_is_the_services_and_not_the_helpers(directory, monkeypatch, options, file):
    monkeypatch.setenv("OS_DEFAULT__LOG_FILE", "/dev/null")
    (directory / "site.conf").write_text(f"[DEFAULT]\n{options}\n")
    assert config.log_file("backup", []) == file


def test_each_service_names_the_drivers_that_it_loads(directory):
    backends = "[backend_defaults]\nvolume_driver = usual.Driver\n[b]\nvolume_driver = own.Driver\n"
    (directory / "site.conf").write_text(f"[DEFAULT]\nenabled_backends = a,b\n{backends}")
    found = {kind: config.describe(kind, [], {}, "/90.conf", {})["drivers"] for kind in ("api", "volume", "backup")}
    assert found == {"api": [], "volume": ["usual.Driver", "own.Driver"], "backup": [config.DEFAULT_BACKUP_DRIVER]}
