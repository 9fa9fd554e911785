import signal
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host import dump, manage
from ansible_collections.rollout.cinder.plugins.module_utils._host.restart import refresh
from ansible_collections.rollout.cinder.plugins.module_utils._text import scrub


@pytest.mark.parametrize(
    "line",
    [
        "connecting to mysql+pymysql://cinder:hunter2@db/cinder",
        "rabbit://a:hunter2@one:5672,b:hunter2@two:5672/",
        "mysql://cinder:hun:ter2@[::1]/cinder",
        "san_password = hunter2",
        "{'auth_token': 'hunter2'}",
        "san_password = 'hun ter2'",
        "chap_secret=hun,ter2",
        "Command: array-cli --password hunter2 list",
        "fixed_key: hunter2",
        "Authorization: Basic hunter2hunter2==",
    ],
)
def test_passwords_are_scrubbed(line):
    assert "hun" not in scrub(line)
    assert "ter2" not in scrub(line)


def test_only_exit_0_ends_the_online_migrations():
    assert manage.judge_migrations(0, "") == {}
    assert "pending" in manage.judge_migrations(1, "| Migration | Total Needed | Completed |")


@pytest.mark.parametrize(
    ("code", "output"), [(2, "Total Needed"), (2, "usage: cinder-manage"), (127, "count"), (1, "ImportError")]
)
def test_other_exits_stop_with_the_output(code, output):
    with pytest.raises(RolloutError, match=f"(?s)exited {code}.*{output}"):
        manage.judge_migrations(code, output)


def table(name, result):
    return f"+---+\n| Check: {name}  |\n| Result: {result} |\n| Details: Mend |\n|   this. |\n+---+\n"


def test_a_crashed_upgrade_check_is_not_a_warning():
    assert "Drivers: Mend this." in manage.judge_upgrade_check(1, table("Drivers", "Warning"), bool)["notice"]
    with pytest.raises(RolloutError, match="ImportError"):
        manage.judge_upgrade_check(1, "ImportError", bool)


def test_a_volume_being_created_does_not_fail_the_upgrade_check():
    output = table("Service UUIDs", "Failure")
    assert not manage.judge_upgrade_check(2, output, lambda: False)["notice"]
    with pytest.raises(RolloutError, match="Service UUIDs"):
        manage.judge_upgrade_check(2, output, lambda: True)
    with pytest.raises(RolloutError, match="Policy"):
        manage.judge_upgrade_check(2, output + table("Policy", "Failure"), lambda: False)


def test_a_password_stays_text_in_the_option_file():
    assert dump.option_file({"password": 'a"#\\b'}) == '[client]\npassword="a\\"#\\\\b"\n'


def test_a_service_that_the_signal_silences_is_marked_for_a_restart(monkeypatch):
    monkeypatch.setattr(refresh, "PATIENCE_SECONDS", 0.1)
    marks = {}

    helper = SimpleNamespace(mark=marks.update, answer=lambda asked: [kind == "volume" for kind, _host in asked])
    layout, signals = SimpleNamespace(pid={"volume": 7, "backup": 8}.get), []
    monkeypatch.setattr(refresh.processes, "send", lambda *sent: signals.append(sent))
    services = [{"kind": kind, "row_hosts": ["c1"], "stale_mark": kind} for kind in ("volume", "backup")]
    assert refresh.refresh(layout, helper, {"services": services}) == {"silent": ["backup"]}
    assert signals == [(7, signal.SIGHUP), (8, signal.SIGHUP)]
    assert marks == {"volume": None, "backup": "restart"}
