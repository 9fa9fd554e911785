"""The tests run in order, on one cloud."""

import json
from pathlib import Path

from support import Load, observe, on_host
from support.rollout import Playbook

PLAY = Path(__file__).parents[1] / "site/upgrade.yml"


def take(*steps):
    return Playbook(PLAY, "-e", json.dumps({"steps": steps}))


def assert_nothing_is_left():
    assert "lock" not in observe.marks()
    for host in observe.hosts():
        assert on_host(host, "ls /run/rollout-cinder 2>/dev/null; pgrep --full 'memfd_creat[e]' || true") == ""


def test_a_role_alone_refuses_to_skip_the_steps_before_it():
    assert take("pin").finish("refused").report["error"] == "pin cannot run before stage. Run those roles first."
    assert_nothing_is_left()


def test_the_roles_stop_at_a_failed_wave_and_a_second_run_finishes():
    script = "/opt/cinder/releases/26/bin/cinder-scheduler"
    with Load() as load:
        take("stage").finish("partial")
        on_host("cinder1", f"cp -a {script} /root/ && printf '#!/bin/sh\\nexit 1\\n' > {script}")
        failed = take("pin", "schema_expand", "rolling_restart", "unpin").finish("failed")
        on_host("cinder1", f"cp -a /root/cinder-scheduler {script}")
        assert "cinder-scheduler on cinder1 is back on its old code" in failed.report["error"]
        assert failed.report["dump"].startswith("cinder1:")
        assert {seen["release"] for (host, _), seen in observe.processes().items() if host == "cinder3"} == {"25"}
        assert observe.pins() and set(observe.balancer().values()) == {"UP"}
        assert_nothing_is_left()

        done = Playbook(PLAY).finish("done")
    print(load.summary())
    assert not load.failures
    assert [step["name"] for step in done.report["steps"]] == ["rolling_restart", "unpin", "online_migration", "verify"]
    observe.assert_settled(26, addon=True)
    assert observe.caps() == {"3.20"}
    assert_nothing_is_left()
