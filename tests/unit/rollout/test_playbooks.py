"""The real ansible-playbook, with its stock callback, on fake hosts."""

import re

import pytest

from support.rollout import skipped_tasks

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
    cloud.faults["c2", "stage"] = "No space left."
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


def test_a_process_that_ends_after_its_proof_stops_the_run_with_the_way_back_open(cloud):
    cloud.crashing.add(("c1", "backup"))
    result = cloud.run(UPGRADE)
    for fact in ("cinder-backup on c1 has started again since it was proven", "\nWhat backup on c1 wrote."):
        assert fact in result.report["error"]
    assert result.code and cloud.pinned and result.report["can_roll_back"] and ("c3", "restart") not in cloud.calls
    cloud.crashing.clear()
    assert (cloud.shell(result.commands[-1]).report["outcome"], cloud.releases) == ("done", {"25"})


def test_a_run_pauses_after_the_canary_and_one_that_is_killed_leaves_a_report_that_says_so(cloud):
    paused = cloud.run(f"{UPGRADE} -e rollout_max_waves=1")
    assert (paused.code, paused.report["outcome"], cloud.drained) == (0, "paused", set())
    assert paused.report["left_to_do"][1].startswith("rolling_restart: wave 2 of 2: cinder-scheduler")
    assert [host for host, trial in cloud.trials if trial["errands"]] == ["c1", "c1"]
    cloud.kills_at = ("c2", "activate")
    assert cloud.shell(paused.commands[0]).report["outcome"] == "interrupted"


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
    later = [{"ansible.builtin.debug": {"msg": "It went on."}}]
    steps = play("stage", "pin", "schema_expand", "rolling_restart", "unpin", tasks=later)
    cloud.write("own.yml", steps + play(tasks=later))
    cloud.faults["c2", "restart"] = "Cinder's database failed."
    result = cloud.run("own.yml")
    assert result.code and "It went on." not in result.output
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
    assert {task for _host, task in cloud.calls} <= {"detect"}


def test_a_dry_run_is_short_and_ends_with_the_plan(cloud):
    output = cloud.run(f"{UPGRADE} --check").output
    assert len(output.splitlines()) <= 80, output
    assert skipped_tasks(output) == []
    assert "wave 3 of 3" in output.rpartition("TASK [")[2]


@pytest.mark.parametrize("options", ["", "-e rollout_addon_state=absent -e rollout_haproxy_group=none"])
def test_a_run_shows_only_the_tasks_that_apply_and_counts_its_waves(cloud, options):
    result = cloud.run(f"{UPGRADE} {options}")
    assert result.report["outcome"] == "done", result.output
    assert skipped_tasks(result.output) == []
    assert "Drain, restart and prove wave 2 of 3: cinder-scheduler" in result.output
    assert "WARNING" not in result.output
    assert skipped_tasks(cloud.run(f"{UPGRADE} {options}").output) == []


def test_a_failed_service_is_put_back_and_its_cause_is_among_the_last_lines(cloud):
    cloud.broken.add(("c2", "api"))
    result = cloud.run(UPGRADE)
    assert (result.code, result.report["outcome"], skipped_tasks(result.output)) == (2, "failed", [])
    last_lines = result.output.rpartition("TASK [")[2]
    assert last_lines.count("No such driver.") == 1 and "is back on its old code" in last_lines
    assert ("c3", "restart") not in cloud.calls
    assert not cloud.drained and not cloud.helpers and "lock" not in cloud.world.marks


def test_a_drain_that_fails_is_undone_and_nothing_restarts(cloud):
    cloud.write("out.yml", [{"ansible.builtin.fail": {"msg": "No such pool."}, "when": "inventory_hostname == 'c1'"}])
    cloud.write("in.yml", [{"ansible.builtin.debug": {"msg": "{{ inventory_hostname }} is back"}}])
    result = cloud.run(f"{UPGRADE} -e rollout_balancer_drain_tasks=out.yml -e rollout_balancer_restore_tasks=in.yml")
    assert result.report["error"] == "c1: No such pool."
    assert "c1 is back" in result.output and not cloud.drained and cloud.releases == {"25"}
    assert not [name for name in cloud.world.marks if name.startswith(("drained:", "lock"))]


def test_the_operators_tool_stages_activates_and_goes_back(cloud):
    for step in ("stage", "activate"):
        said = f"{{{{ inventory_hostname }}}}: {step} {{{{ cinder_location }}}} after {{{{ cinder_active_location }}}}"
        cloud.write(f"{step}.yml", [{"ansible.builtin.debug": {"msg": said}}])
    cloud.broken.add(("c2", "volume"))
    files = "-e rollout_custom_stage_tasks=stage.yml -e rollout_custom_activate_tasks=activate.yml"
    result = cloud.run(f"{UPGRADE} -e rollout_layout=custom -e rollout_custom_target=/r/26 {files}")
    assert sorted(re.findall(r'"msg": "(c\d: (?:stage|activate) .*)"', result.output)) == [
        "c1: activate /r/26 after /r/25",
        "c1: stage /r/26 after /r/25",
        "c2: activate /r/25 after /r/26",
        "c2: activate /r/26 after /r/25",
        "c2: stage /r/26 after /r/25",
        "c3: stage /r/26 after /r/25",
    ]
    assert "is back on its old code" in result.report["error"] and skipped_tasks(result.output) == []


def test_a_way_back_that_fails_does_not_keep_the_serving_apis_out(cloud):
    cloud.broken.add(("c2", "volume"))
    cloud.faults["c2", "activate", "/r/25"] = "No space left."
    error = cloud.run(UPGRADE).report["error"]
    assert "c2: No space left." in error and error.count("cinder-volume on c2 did not come up") == 1
    assert not cloud.drained and ("c3", "restart") not in cloud.calls


def test_a_busy_service_gets_a_later_wave_and_then_stops_the_run(cloud):
    cloud.busy.add(("c2", "backup"))
    result = cloud.run(UPGRADE)
    assert (result.report["outcome"], cloud.pinned, skipped_tasks(result.output)) == ("waiting", True, [])
    assert "wave 4 of 4: cinder-backup on c2" in result.output


def test_the_roles_upgrade_the_cloud_in_any_host_order_with_tasks_between_them(cloud):
    steps = ["preflight", "stage", "pin", "schema_expand", "rolling_restart", "unpin"]
    steps += ["online_migration", "schema_contract", "verify", "report"]
    look = {"ansible.builtin.uri": {"url": f"{cloud.url}/idle", "use_proxy": False}, "run_once": True}
    tasks = [
        task for step in steps for task in ({"ansible.builtin.include_role": {"name": f"rollout.cinder.{step}"}}, look)
    ]
    variables = {"rollout_api_url": "http://{{ inventory_hostname }}.example:8776/"}
    header = {"hosts": "all:localhost", "order": "reverse_sorted", "gather_facts": False, "vars": variables}
    cloud.write("own.yml", [{**header, "tasks": tasks}])
    result = cloud.run("own.yml")
    assert (result.code, result.report["outcome"], cloud.releases) == (0, "done", {"26"}), result.output
    assert len(result.report["timeline"]) == 12 and result.report["dump"].startswith("c1:")
    assert cloud.api_urls == {host: f"http://{host}.example:8776/" for host in cloud.world.hosts}


def test_a_dump_that_is_due_is_tried_once_before_anything_changes(cloud):
    cloud.dump_problem = "Access denied."
    assert "c1 cannot dump the database: Access denied." in cloud.run(f"{UPGRADE} --check").report["error"]
    assert cloud.run(f"{UPGRADE} --check -e rollout_dump=false").code == 0
    cloud.dump_problem = ""
    assert cloud.run(f"{UPGRADE} --tags stage").code == 0
    assert cloud.calls.count(("c1", "dump_check")) == 2


def test_a_role_refuses_a_play_that_has_lost_a_host_or_skipped_a_step(cloud):
    lose = {"ansible.builtin.fail": {}, "when": "inventory_hostname == 'c3'"}
    cloud.write("own.yml", play("preflight", post_tasks=[lose, {"import_role": {"name": "rollout.cinder.stage"}}]))
    assert "The play goes on without c3" in cloud.run("own.yml").report["error"]
    cloud.write("own.yml", play("pin"))
    assert cloud.run("own.yml").report["error"] == "pin cannot run before stage. Run those roles first."
    assert not cloud.helpers and not cloud.world.marks


def test_on_galera_each_try_of_the_alter_has_a_pause_of_its_own(cloud):
    cloud.world.is_galera = True
    run = cloud.run(f"{UPGRADE} --tags stage,pin,schema_expand")
    tasks = [task for _host, task in cloud.calls if task in ("haproxy_pause", "alter", "haproxy_resume", "addon")]
    assert tasks == ["haproxy_pause", "alter", "haproxy_resume"] * 2, run.output
    assert (run.report["outcome"], cloud.world.addon["schema"]) == ("partial", "current")
    assert cloud.run(f"{UPGRADE} -e rollout_addon_state=absent -e rollout_hold=false").code == 0
    assert cloud.calls.count(("c1", "alter")) == 3 and cloud.world.addon["schema"] == "absent"


def test_a_trial_that_fails_on_the_old_code_says_so_and_one_on_the_new_puts_the_canary_back(cloud):
    cloud.faults["c1", "trial"] = "RabbitMQ is down."
    error = cloud.run(UPGRADE).report["error"]
    assert "RabbitMQ is down." in error and "already fails on the code that is running" in error
    assert not cloud.pinned

    cloud.faults.clear()
    cloud.useless.update((host, "backup") for host in cloud.world.hosts)
    result = cloud.run(UPGRADE)
    for fact in ("The trial of cinder-backup on c1 failed.", "What backup on c1 wrote.", "cinder-api on c1 is back"):
        assert fact in result.report["error"]
    assert (cloud.releases, cloud.drained, skipped_tasks(result.output)) == ({"25"}, set(), [])
    assert {host for host, task in cloud.calls if task == "restart"} == {"c1"}
