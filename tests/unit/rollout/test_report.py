from pathlib import Path

from ansible_collections.rollout.cinder.plugins.plugin_utils import _page, _report, _status

TEMPLATE = (Path(__file__).parents[3] / "roles/report/templates/report.html.j2").read_text()
JOB = {"resource": "backup", "id": "b1", "status": "creating", "age": 7300}


def wave(**event):
    return [{"put_back": False, "hosts": {"c1": {"backup": {"began": 0, "ended": 9, **event}}}}]


def test_a_busy_service_ends_with_its_job_and_the_choices(world, run):
    plan, waves = world.plan(release=26), wave(outcome="busy", jobs=[JOB])
    report = _report.build(run, plan, plan, {"rolling_restart": ["wave 1"]}, waves, _report.trouble(waves))
    lines = _report.closing_lines(report, "page")
    assert report["outcome"] == "waiting"
    assert "backup b1 (creating, unchanged for 2 h)" in lines[1]
    assert lines[3].endswith("-e rollout_give_up=b1")


def test_the_page_keeps_log_lines_as_text_and_loads_nothing(world, run):
    plan, waves = world.plan(release=26), wave(outcome="failed", problem="it exited", log="<script>{{ 1 + 1 }}")
    page = _page.render(
        TEMPLATE, _report.build(run, plan, plan, {"rolling_restart": ["wave 1"]}, waves, _report.trouble(waves))
    )
    assert "&lt;script&gt;{{ 1 + 1 }}" in page
    assert "http" not in page


def test_the_cause_of_a_failed_start_and_a_restarts_warning_reach_the_operator(world, run):
    log = "journal:\n  ImportError: no module named storpool"
    plan, waves = world.plan(release=26), wave(outcome="failed", problem="it exited", log=log, warnings={"a": "Lost."})
    report = _report.build(run, plan, plan, {"rolling_restart": ["wave 1"]}, waves, _report.trouble(waves))
    page = _page.render(TEMPLATE, report)
    assert log in "\n".join(_report.closing_lines(report, "page")) and log in page
    assert "cinder-backup on c1: Lost." in page


def test_a_run_refused_before_any_plan_still_has_a_page(run):
    assert "No such release" in _page.render(TEMPLATE, _report.build(run, None, None, {}, [], "No such release"))


def status(world, findings=()):
    return _status.build(world.cloud(), list(findings), "now", {}, [])


def test_a_silent_service_is_down_unless_it_has_a_job(world):
    world.row("backup", "c2")["silent_for"] = 300
    assert _status.problems(status(world)) == ["cinder-backup on c2 is down."]
    world.jobs.append({**JOB, "kind": "backup", "hosts": ["c2"]})
    assert _status.problems(status(world)) == []
    assert [row["host"] for row in status(world)["services"] if row["state"] == "busy"] == ["c2"]


def test_a_job_that_waits_for_the_operators_word_is_shown(world):
    finding = {**JOB, "stuck": False, "diagnosis": "Silent.", "remedy": "Look.", "command": "the command"}
    assert _status.lines(status(world, [finding]))[-1].startswith("Perhaps stuck: backup b1. Silent. Look.")


def test_drift(world):
    assert status(world)["drift"] == []
    world.switch(25, "build")
    world.addon.update(gate="open", stock_services=[{"binary": "cinder-volume", "host": "stranger@b"}])
    world.seen("api", "c2")["addon"] = None
    world.balancer["servers"][0]["marked"] = True
    assert status(world)["drift"] == [
        "cinder-api on c2 runs without the add-on behind an open gate.",
        "cinder-volume stranger@b runs without the add-on behind an open gate.",
        "cinder-api on c1 was left out of service by a rollout.",
    ]


def test_the_steps_are_those_that_ran_not_those_first_guessed(make_world, run):
    world = make_world(major=28)
    first = world.plan(release=29)
    world.stage(29)
    last = world.plan(release=29, hold=True)
    entered = {name: step["todo"] for name, step in last["steps"].items() if step["run"]}
    report = _report.build(
        {**run, "command": run["command"].setting("rollout_hold", "true")}, first, last, entered, [], None
    )
    assert "db sync" in str(first["steps"]) and "SIGHUP" in str(first["steps"])
    assert "db sync" not in str(report["steps"]) and "SIGHUP" not in str(report["steps"])
    assert [step["name"] for step in report["steps"] if step["state"] == "left"] == [
        "unpin",
        "online_migration",
        "verify",
    ]
    assert report["next"][-1]["command"] == "ansible-playbook rollout.cinder.rollback"


def test_untested_code_is_in_the_last_lines_and_on_the_page(world, run):
    plan, changed = world.plan(release=26), "cinder.backup.api:API.create has changed."
    report = _report.build({**run, "untested": [changed]}, plan, plan, {"stage": ["check"]}, [], None)
    assert f"  {changed}" in _report.closing_lines(report, "page")
    assert changed in _page.render(TEMPLATE, report)
