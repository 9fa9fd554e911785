"""The real ansible-playbook, with its stock callback, on fake hosts."""

import pytest

UPGRADE = "rollout.cinder.upgrade"


def play(*steps, **keywords):
    roles = [f"rollout.cinder.{step}" for step in steps]
    return [{"hosts": "cinder_api:haproxy", "gather_facts": False, "become": True, "roles": roles, **keywords}]


def test_the_command_after_a_refused_dry_run_is_that_dry_run(cloud):
    cloud.world.balancer["admin"] = False
    cloud.write("site.yml", {"rollout_drain_timeout": 4321, "db_password": "from-the-file"})
    options = "-CD -u deploy -l 'c*,lb' -t preflight,stage -e @site.yml -e 'ansible_port=2222 vault_key=s3cr3t'"
    refused = cloud.run(f"{UPGRADE} {options}")
    [command] = refused.commands
    assert command in refused.output
    for words in ("--check", "--diff", "-u deploy", "-l 'c*,lb'", "--tags preflight,stage", "site.yml", "port=2222"):
        assert words in command
    for hidden in ("s3cr3t", "from-the-file", "4321"):
        assert hidden not in refused.output + str(refused.report)

    cloud.world.balancer["admin"], cloud.calls = True, []
    assert "HIDDEN_VAULT_KEY" in cloud.shell(command).output
    assert cloud.calls == []
    assert cloud.shell(command, HIDDEN_VAULT_KEY="s3cr3t").report["outcome"] == "checked"


def test_the_printed_commands_follow_the_runbook_from_a_failed_stage_to_the_end(cloud):
    cloud.faults["c2", "venv_stage"] = "No space left."
    [again] = cloud.run(f"{UPGRADE} --tags stage").commands
    cloud.faults.clear()
    status, roll = cloud.shell(again).commands
    assert (cloud.releases, cloud.pinned) == ({"25"}, False)
    assert "rollout.cinder.status" in status and "--tags" not in status

    held = cloud.shell(roll)
    assert (held.report["outcome"], cloud.releases, cloud.pinned) == ("held", {"26"}, True)
    assert (cloud.shell(held.commands[0]).report["outcome"], cloud.pinned) == ("done", False)
    assert not cloud.helpers and "lock" not in cloud.world.marks


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-e '{rollout_hold: }'", "rollout_hold is empty"),
        ("-e 'rollout_hold: true'", "Write -e rollout_hold=value"),
        ("--tags staging", "'staging', which is not a tag of this playbook. Did you mean stage?"),
        ("--skip-tags un-pin", "Did you mean unpin?"),
    ],
)
def test_what_ansible_would_ignore_is_refused(cloud, options, cause):
    result = cloud.run(f"{UPGRADE} {options}")
    assert (result.code, result.report["outcome"], cloud.calls) == (2, "refused", [])
    assert cause in result.report["error"]


def test_a_playbook_that_imports_ours_keeps_its_own_tags(cloud):
    cloud.write("site.yml", [{"import_playbook": UPGRADE, "tags": ["cinder"]}])
    assert (cloud.run("site.yml --tags nova").code, cloud.calls) == (0, [])
    assert "Goal: Cinder 25.1.0 to 26" in cloud.run("site.yml --tags cinder --check").output


def test_a_tool_may_skip_tags_of_its_own(cloud):
    assert cloud.run(f"{UPGRADE} --check --skip-tags molecule-notest,notest").report["outcome"] == "checked"


def test_an_api_that_fails_every_request_stops_the_run_with_the_way_back_open(cloud):
    cloud.new_api_fails = True
    for options in ("-e rollout_hold=true", "--tags unpin"):
        result = cloud.run(f"{UPGRADE} {options}")
        assert "The canary volume failed. Cinder answered 500" in result.report["error"]
        assert result.code and cloud.pinned and result.report["can_roll_back"]
    assert (cloud.shell(result.commands[-1]).report["outcome"], cloud.releases) == ("done", {"25"})


def test_status_names_what_is_down_and_what_it_cannot_see(cloud):
    assert cloud.run("rollout.cinder.status").code == 0
    cloud.world.seen("volume", "c2")["running"] = False
    stopped = cloud.run("rollout.cinder.status")
    assert stopped.code and "cinder-volume on c2 is down" in stopped.output

    cloud.off.add("c1")  # The host that would have read the database.
    result = cloud.run("rollout.cinder.status")
    status = result.file("status.json")
    assert result.code and "c1 cannot be reached" in result.output and f"As of {status['time']}" in result.output
    assert {row["state"] for row in status["services"] if row["host"] == "c1"} == {"unknown"}
    assert (status["gate"], status["down"]) == ("shut", ["cinder-volume on c2 is down."])


def test_a_status_that_sees_nothing_replaces_the_last_file(cloud):
    cloud.off.update(cloud.world.hosts)
    result = cloud.run("rollout.cinder.status")
    assert result.code and result.file("status.json")["services"] == []
    assert "c3 cannot be reached" in str(result.file("status.json")["errors"])


def test_a_role_in_the_operators_play_stops_at_an_error_and_releases_the_lock(cloud):
    cloud.write("own.yml", play("stage", "pin", "schema_expand", "rolling_restart", "unpin"))
    cloud.faults["c2", "restart"] = "Cinder's database failed."
    assert cloud.run("own.yml").code
    assert ("c3", "restart") not in cloud.calls
    assert cloud.drained == {"c2"} and cloud.pinned
    assert not cloud.helpers and "lock" not in cloud.world.marks


def test_the_playbooks_ignore_the_configured_strategy(cloud):
    assert cloud.run(f"{UPGRADE} --check", ANSIBLE_STRATEGY="free").report["outcome"] == "checked"


@pytest.mark.parametrize(
    ("keywords", "remedy"),
    [({"strategy": "free"}, "strategy: ansible.builtin.linear"), ({"serial": 1}, "Remove `serial`")],
)
def test_a_play_whose_hosts_would_not_keep_in_step_is_refused(cloud, keywords, remedy):
    cloud.write("own.yml", play("stage", **keywords))
    result = cloud.run("own.yml")
    assert result.code and remedy in result.output
    assert cloud.calls == []
