import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._common import RolloutError
from ansible_collections.rollout.cinder.plugins.plugin_utils import _releases, _settings


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        *(("release", typed, "29") for typed in (29, "29", " 29 ", 2026.2, "2026.2", "Hibiscus", "hibiscus", "v29")),
        ("release", "29.0.0", "29.0.0"),
        ("release", "", None),
        *(("hold", typed, False) for typed in ("false", "False", "no", "0", False, None)),
        *(("hold", typed, True) for typed in ("true", "yes", "1", True)),
        ("drain_timeout", "600", 600),
        ("addon_state", "Absent", "absent"),
        ("give_up", "A, b", ["a", "b"]),
        ("config_args", "--config-file=/a --config-dir /b", ["--config-file", "/a", "--config-dir", "/b"]),
        ("venv_root", "/opt/venvs/", "/opt/venvs"),
    ],
)
def test_values_as_people_type_them(options, name, typed, value):
    assert _settings.normalise({f"rollout_{name}": typed}, options)[name] == value


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [
        ("relase", 26, "Did you mean rollout_release"),
        ("release", 24, "not a supported release"),
        ("release", 30, "not a supported release"),
        ("release", "26; rm -rf /", "not a supported release"),
        ("hold", "maybe", "rollout_hold"),
        ("drain_timeout", "1h", "rollout_drain_timeout"),
        ("drain_timeout", -1, "1 or more"),
        ("addon_state", "gone", "present, absent"),
        ("dump_dir", "dumps", "absolute path"),
        ("cloud", {"auth": {"password": "x"}}, "^rollout_cloud is a mapping[^{]*$"),
        ("venv_find_links", "https://me:x@wheels/", "holds a password[^@]*$"),
        ("units", {"vol": "x"}, "names vol"),
    ],
)
def test_bad_values_are_named(options, name, typed, words):
    with pytest.raises(RolloutError, match=words):
        _settings.normalise({f"rollout_{name}": typed}, options)


def test_hosts_must_agree_on_the_goal(options):
    settings = {
        host: _settings.normalise({"rollout_release": release}, options) for host, release in (("a", 26), ("b", 27))
    }
    with pytest.raises(RolloutError, match="26 on a but 27 on b"):
        _settings.check_agreement(settings)


def test_groups_may_be_hyphenated_or_named():
    groups = {"cinder-api": ["a"], "cinder_scheduler": ["s"], "storage": ["v"]}
    fleet = _settings.fleet(groups, {"rollout_volume_group": "storage"})
    assert fleet == {"scheduler": ["s"], "volume": ["v"], "backup": [], "api": ["a"], "haproxy": []}


def test_series_follow_from_the_major_version():
    assert all(_releases.series(major) == series for major, (series, _name) in _releases.SUPPORTED.items())
