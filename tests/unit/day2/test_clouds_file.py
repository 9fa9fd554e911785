"""clouds.yaml as people type and save it."""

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
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_password_is_what_was_typed(file, password, encoding):
    file.write_text(CLOUDS.format(password), encoding=encoding)
    settings = load_settings({"cloud": "prod"})
    assert (settings.get_auth_args()["password"], settings.get_session().timeout) == (password, 30.5)


@pytest.mark.parametrize("secret", ["0777", "plain"])
def test_a_password_in_the_secure_file_wins(file, monkeypatch, secret):
    file.write_text(CLOUDS.format("012"))
    secure = file.with_name("secure.yaml")
    secure.write_text(f"clouds: {{prod: {{auth: {{password: {secret}}}}}}}")
    monkeypatch.setenv("OS_CLIENT_SECURE_FILE", str(secure))
    assert load_settings({"cloud": "prod"}).get_auth_args()["password"] == secret


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLOUDS.format("Größe").encode("cp1252"), "not UTF-8"),
        (CLOUDS.encode("utf-16"), "not UTF-8"),
        (CLOUDS.replace("  ", "\t").encode(), "line 2.*tabs"),
    ],
)
def test_a_broken_file_in_a_usual_place_is_not_passed_over(file, content, words):
    file.write_bytes(content)
    with pytest.raises(InvalidInput, match=words):
        load_settings({"cloud": "prod"})


@pytest.mark.parametrize("cloud", ["2025.1", None])
def test_a_clouds_name_may_look_like_a_number(file, cloud):
    file.write_text(CLOUDS.format("012").replace("prod", "2025.1"))
    assert load_settings({"cloud": cloud}).get_auth_args()["password"] == "012"
