import pytest
import yaml
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.plugin_utils._input import (
    releases,
    role_files,
    settings,
    spelling,
    tags,
)
from ansible_collections.rollout.cinder.plugins.plugin_utils._records import Settings


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        *(("release", typed, "29") for typed in (29, "29", " 29 ", 2026.2, "2026.2", "Hibiscus", "hibiscus", "v29")),
        *(("release", typed, "29") for typed in ("2026.2 (Hibiscus)", "stable/2026.2", "Cinder 29", "29.x")),
        *(("release", typed, "26") for typed in (2025.10, "2025.10")),
        ("release", "29.0.0", "29.0.0"),
        ("release", "Hibiscus 29.0.0", "29.0.0"),
        ("image_tag", 2025.1, "2025.1"),
        ("image_tag", 20, "20"),
        ("haproxy_group", "None", "none"),
        ("migration_pause", "0.5", 0.5),
        *(("haproxy_backends", typed, ["a", "b"]) for typed in ("a b", "a,b,", "[a, b]", '["a","b"]', ["a", "b"])),
        ("haproxy_backends", "[]", []),
        ("give_up", "[0123,1e5]", ["0123", "1e5"]),
        ("venv_packages", "a[x,y]>=1,<2, b == 3,c", ["a[x,y]>=1,<2", "b == 3", "c"]),
        *(("units", typed, {"api": "apache2"}) for typed in ("api=apache2", "{api: apache2}", '{"api":"apache2"}')),
        ("release", "", None),
        *(("hold", typed, False) for typed in ("false", "False", "no", "0", False)),
        *(("hold", typed, True) for typed in ("true", "yes", "1", True)),
        ("drain_timeout", "600", 600),
        ("addon_state", "Absent", "absent"),
        ("give_up", "A, b", ["a", "b"]),
        ("config_args", "--config-file=/a --config-dir /b", ["--config-file", "/a", "--config-dir", "/b"]),
        ("venv_root", "/opt/venvs/", "/opt/venvs"),
    ],
)
def test_values_as_people_type_them(options, name, typed, value):
    assert settings.normalise({f"rollout_{name}": typed}, options)[name] == value


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [
        ("relase", 26, "Did you mean rollout_release"),
        ("release", 24, "not a supported release"),
        ("release", 30, "not a supported release.*rollout_allow_untested_release"),
        ("release", "2025.3", "not a supported release"),
        ("release", "2025.1 Hibiscus", "names different releases"),
        ("release", True, "not a switch"),
        ("image_tag", 18.10, "drops any zero.*Quote it"),
        ("drain_timeout", True, "not a switch. Give it a number"),
        ("addon_state", False, "present or absent"),
        *(("migration_pause", typed, "from 0 to 3600") for typed in ("nan", -1, 3601)),
        ("dump_dir", "/dumps # kept a week", "comment"),
        ("dump_dir", ["/a", "/b"], "one value"),
        ("give_up", "[a,", "open bracket"),
        ("api_url", "ctl1:8776", "Begin it with https"),
        ("containers", {"cinder_api": "x"}, "names cinder_api"),
        ("release", "26; rm -rf /", "not a supported release"),
        *(("hold", typed, "rollout_hold is empty. Give it true or false") for typed in (None, "", " ")),
        ("dump", None, "rollout_dump is empty"),
        ("addon_state", "", "is empty. Give it present or absent"),
        ("report_dir", "/reports,rollout_hold=true", "runs on into rollout_hold"),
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
        settings.normalise({f"rollout_{name}": typed}, options)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, "rollout_hold") for typed in ("rollout-hold", "ROLLOUT_HOLD", "rolout_hold", "roll_out_hold")),
        ("rollout_repair_volume", "rollout_repair_volumes"),
        ("rollout_repair_minage", "rollout_repair_min_age"),
    ],
)
def test_a_misspelt_name_is_met_with_the_right_one(typed, meant):
    with pytest.raises(RolloutError, match=rf"no variable {typed}\. Did you mean {meant}\?"):
        spelling.check_names([typed], role_files.every_option())


def test_other_roles_variables_are_left_alone():
    others = {"rolling_release": 1, "rollback_hold": 1, "rollouts": 1, "_rollout_hold": 1, "role_name": 1}
    assert settings.normalise(others, role_files.options()) == settings.normalise({}, role_files.options())


def test_an_inventory_that_ansible_could_not_read_is_named():
    with pytest.raises(RolloutError, match="Ansible could not read it"):
        settings.check_groups({"all": [], "ungrouped": []}, {})


def test_an_empty_group_does_not_hide_kollas():
    groups = {
        "haproxy": [],
        "loadbalancer": ["lb"],
        "cinder_api": ["a"],
        "cinder_scheduler": ["a"],
        "cinder_volume": ["a"],
    }
    assert settings.fleet(groups, {})["haproxy"] == ["lb"]
    settings.check_groups(groups, {"rollout_haproxy_group": "none"})
    assert settings.fleet(groups, {"rollout_haproxy_group": "none"})["haproxy"] == []


def test_hosts_must_agree_on_the_goal(options):
    by_host = {
        host: settings.normalise({"rollout_release": release}, options) for host, release in (("a", 26), ("b", 27))
    }
    with pytest.raises(RolloutError, match="26 on a but 27 on b"):
        settings.check_agreement(by_host)


def test_groups_may_be_hyphenated_or_named():
    groups = {"cinder-api": ["a"], "cinder_scheduler": ["s"], "storage": ["v"]}
    fleet = settings.fleet(groups, {"rollout_volume_group": "storage"})
    assert fleet == {"scheduler": ["s"], "volume": ["v"], "backup": [], "api": ["a"], "haproxy": []}


def test_series_follow_from_the_major_version():
    for major, (series, _name) in releases.SUPPORTED.items():
        assert (releases.series(major), releases.parse(series).major) == (series, major)


def test_the_type_of_the_settings_has_every_variable(options):
    assert {f"rollout_{name}" for name in Settings.__required_keys__} == set(options)


def test_a_layouts_data_keeps_the_operators_text_and_types(options):
    given = {"rollout_layout": "packages", "rollout_release": "26.90", "rollout_package_root": "/a/{{ 1 + 1 }}"}
    data = role_files.catalogue().data(settings.normalise(given, options), ["api"])
    assert (data["target"], data["root"], data["units"]) == ("26.90", "/a/{{ 1 + 1 }}", {"api": "cinder-api"})


@pytest.mark.parametrize("playbook", ["upgrade", "rollback"])
def test_list_tags_shows_the_tags_that_are_accepted(playbook):
    [play] = yaml.safe_load((role_files.COLLECTION / f"playbooks/{playbook}.yml").read_text())
    assert play["tasks"][0]["tags"] == ["never", *tags.TAGS[playbook]]


@pytest.mark.parametrize(
    ("inherited", "only", "skipped", "left_out"),
    [
        ([], ["all"], ["verify", "notest"], {"verify"}),
        (["cinder"], ["cinder"], [], set()),
        (["cinder"], ["all"], ["cinder"], set(tags.TAGS["upgrade"])),
        (["never", "cinder"], ["all"], [], set(tags.TAGS["upgrade"])),
        (["cinder"], ["stage", "nova"], [], set(tags.TAGS["upgrade"]) - {"stage"}),
    ],
)
def test_tags_choose_steps_as_ansible_chooses_tasks(inherited, only, skipped, left_out):
    assert set(tags.TAGS["upgrade"]) - set(tags.chosen("upgrade", inherited, only, skipped)) == left_out
