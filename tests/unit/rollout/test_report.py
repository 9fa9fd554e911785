from pathlib import Path

import pytest
from ansible_collections.rollout.cinder.plugins.plugin_utils._plan import course
from ansible_collections.rollout.cinder.plugins.plugin_utils._report import page, restarts, summary, terminal
from ansible_collections.rollout.cinder.plugins.plugin_utils._report import status as status_file
from ansible_collections.rollout.cinder.plugins.plugin_utils._report.command import Command

JOB = {"resource": "backup", "id": "b1", "status": "creating", "age": 7300}
COMMAND = Command(("rollout.cinder.upgrade",))


@pytest.fixture
def build(start):
    def build(plan, error=None, command=COMMAND, given_up=(), **happened):
        ending = summary.Ending(error, 1, command, list(given_up), Path("/reports"))
        return summary.build({**course.begin(start), **happened}, plan, ending)

    return build


def after(**event):
    waves = [{"put_back": False, "hosts": {"c1": {"backup": {"began": 0, "ended": 9, **event}}}}]
    return {"entered": {"rolling_restart": ["wave 1"]}, "restarts": waves, "error": restarts.trouble(waves)}


def test_a_busy_service_ends_with_its_job_and_the_choices(world, build):
    report = build(world.plan(release=26), given_up=["b0"], **after(outcome="busy", jobs=[JOB]))
    lines = terminal.closing_lines(report, "page")
    assert report["outcome"] == "waiting"
    assert "backup b1 (creating, unchanged for 2 h)" in lines[1]
    assert lines[3].endswith("-e rollout_give_up=b0,b1")


def test_the_page_keeps_log_lines_as_text_and_loads_nothing(world, build):
    failed = after(outcome="failed", problem="it exited", log="<script>{{ 1 + 1 }}")
    text = page.render(build(world.plan(release=26), **failed))
    assert "&lt;script&gt;{{ 1 + 1 }}" in text
    assert "http" not in text


def test_the_cause_of_a_failed_start_and_a_restarts_warning_reach_the_operator(world, build):
    log = "journal:\n  ImportError: no module named storpool"
    failed = after(outcome="failed", problem="it exited", log=log, warnings={"a": "Lost."})
    report = build(world.plan(release=26), **failed)
    assert log in "\n".join(terminal.closing_lines(report, "page")) and log in page.render(report)
    assert "cinder-backup on c1: Lost." in page.render(report)


def test_a_run_refused_before_any_plan_still_has_a_page(build):
    assert "No such release" in page.render(build(None, "No such release"))


def status(world, findings=()):
    return status_file.build(world.cloud(), list(findings), "now", {}, [])


def test_a_silent_service_is_down_unless_it_has_a_job(world):
    world.row("backup", "c2")["silent_for"] = 300
    assert status_file.problems(status(world)) == ["cinder-backup on c2 is down."]
    world.jobs.append({**JOB, "kind": "backup", "hosts": ["c2"]})
    assert status_file.problems(status(world)) == []
    assert [row["host"] for row in status(world)["services"] if row["state"] == "busy"] == ["c2"]


def test_a_job_that_waits_for_the_operators_word_is_shown(world):
    finding = {**JOB, "stuck": False, "diagnosis": "Silent.", "remedy": "Look.", "command": "the command"}
    assert status_file.lines(status(world, [finding]))[-1].startswith("Perhaps stuck: backup b1. Silent. Look.")


def test_drift(world):
    assert status(world)["drift"] == []
    world.switch(25, "build")
    world.addon.update(gate="open", stock_services=[{"binary": "cinder-volume", "host": "stranger@b"}])
    world.seen("api", "c2")["addon"] = None
    world.balancer["servers"][0]["drained_by_us"] = True
    assert status(world)["drift"] == [
        "cinder-api on c2 runs without the add-on behind an open gate.",
        "cinder-volume stranger@b runs without the add-on behind an open gate.",
        "cinder-api on c1 was left out of service by a rollout.",
    ]


def test_the_steps_are_those_that_ran_not_those_first_guessed(make_world, build):
    world = make_world(major=28)
    first = world.plan(release=29)
    world.stage(29)
    last = world.plan(release=29, hold=True)
    entered = {name: last["todo"][name] for name in last["due"]}
    report = build(last, command=COMMAND.setting("rollout_hold", "true"), first_plan=first, entered=entered)
    assert "db sync" in str(first["steps"])
    assert "db sync" not in str(report["steps"])
    assert [step["name"] for step in report["steps"] if step["state"] == "left"] == [
        "unpin",
        "online_migration",
        "verify",
    ]
    assert report["next"][-1]["command"] == "ansible-playbook rollout.cinder.rollback"


def test_untested_code_is_in_the_last_lines_and_on_the_page(world, build):
    changed = "cinder.backup.api:API.create has changed."
    report = build(world.plan(release=26), entered={"stage": ["check"]}, untested=[changed])
    assert f"  {changed}" in terminal.closing_lines(report, "page")
    assert changed in page.render(report)
