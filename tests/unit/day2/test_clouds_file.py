"""clouds.yaml as people type and save it."""

import os
import subprocess
import sys

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._api.errors import InvalidInput
from ansible_collections.rollout.cinder.plugins.module_utils._api.settings import load_settings

CLOUDS = """clouds:
  prod:
    api_timeout: 30.5
    auth:
      auth_url: http://127.0.0.1/v3
      username: admin
      password: {}
"""
pytestmark = pytest.mark.filterwarnings("ignore:Support for InfluxDB")


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "clouds.yaml"))
    return tmp_path / "clouds.yaml"


@pytest.mark.parametrize("password", ["123456", "012345", "1.10", "1_000", "12:30", "0x1F", "2027-01-02", "Größe"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_password_is_what_was_typed(file, password, encoding):
    file.write_text(CLOUDS.format(password), encoding=encoding)
    settings = load_settings({"cloud": "prod"})
    assert (settings.get_auth_args()["password"], settings.get_session().timeout) == (password, 30.5)


def test_the_locale_does_not_matter(file):
    file.write_text(CLOUDS.format("Größe"), encoding="utf-8")
    script = f"""from {load_settings.__module__} import load_settings
print(ascii(load_settings({{"cloud": "prod"}}).get_auth_args()["password"]))"""
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", script], env={**os.environ, **locale}) == b"'Gr\\xf6\\xdfe'\n"


@pytest.mark.parametrize(
    ("content", "words"),
    [(CLOUDS.format("Größe").encode("cp1252"), "not UTF-8"), (CLOUDS.replace("  ", "\t").encode(), "line 2.*tabs")],
)
def test_a_broken_file_in_a_usual_place_is_not_passed_over(file, content, words):
    file.write_bytes(content)
    with pytest.raises(InvalidInput, match=words):
        load_settings({"cloud": "prod"})
