import pytest

from lab import paths


@pytest.fixture(autouse=True)
def private_directories(tmp_path, monkeypatch):
    """No unit test touches this machine's cache or its running lab."""
    access = tmp_path / "a checkout" / ".lab"
    for name, path in {
        "CACHE": tmp_path / "cache",
        "STATE": tmp_path / "state",
        "OPTIONS": tmp_path / "options.json",
        "ACCESS": access,
        "INVENTORY": access / "inventory.yml",
        "SSH_CONFIG": access / "ssh_config",
        "CLOUDS": access / "clouds.yaml",
    }.items():
        monkeypatch.setattr(paths, name, path)
