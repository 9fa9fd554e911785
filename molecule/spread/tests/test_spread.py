import json
import time
from pathlib import Path

import jinja2
import pytest

from lab import certificates, haproxy, paths
from lab.options import Options
from lab.shell import wait_for
from support import Cloud, Load, ansible_playbook, observe, on_host, sql
from support.hosts import add_sudoer
from support.rollout import Playbook, upgrade

SITE = Path(__file__).parents[1] / "site"
USER = "deploy"


@pytest.fixture(scope="module")
def inventory(tmp_path_factory):
    add_sudoer(USER)
    template = jinja2.Template((SITE / "hosts.ini.j2").read_text(), trim_blocks=True)
    file = tmp_path_factory.mktemp("site") / "hosts.ini"
    file.write_text(template.render(options=Options.of_running_lab(), paths=paths, ca=certificates.ca(), user=USER))
    return "-i", str(file)


def warnings(result):
    return " ".join(check["message"] for check in result.report["checks"] if check["level"] == "warn")


def outages():
    """By API host: how often each of its servers has left the rotation, and how many requests each has failed."""
    return {
        host: [(int(row["chkdown"]), int(row["econ"]) + int(row["eresp"])) for row in rows]
        for host, rows in haproxy.api_servers(Options.of_running_lab()).items()
    }


def test_a_socket_that_cannot_drain_and_an_untrusted_api_are_refused(inventory):
    before = observe.fingerprint()
    error = upgrade(*inventory, expect="refused", haproxy_socket="/run/haproxy/operator.sock", api_ca_cert="").report[
        "error"
    ]
    for words in ("network01, network02 lacks the admin level", "haproxy_socket_level_admin", "rollout_api_ca_cert"):
        assert words in error
    assert observe.fingerprint() == before


def test_the_way_to_go_on_without_draining_warns(inventory):
    variables = {"haproxy_socket": "/run/haproxy/operator.sock", "haproxy_group": "none"}
    assert "may fail" in warnings(upgrade(*inventory, "--check", expect="checked", **variables))


def balancers_are_clear():
    left = [on_host(balancer, "find /run -maxdepth 1 -name 'rollout-cinder-haproxy*'") for balancer in ("infra", "lb2")]
    return not "".join(left).strip() and set(observe.balancer().values()) == {"UP"}


def test_ctrl_c_leaves_no_api_out_of_any_balancer(inventory):
    with Load(readers=1, volume_users=0, backup_users=0) as load:
        run = Playbook("upgrade", *inventory)
        run.wait_for(r"(?s)Take the APIs out of HAProxy(.*changed: .network){2}")
        run.interrupt()
        interrupted = time.monotonic()
        assert sorted(observe.balancer().values()) == ["MAINT", "UP"]
        wait_for("the balancers to be clear", balancers_are_clear)
        seconds = time.monotonic() - interrupted
        assert run.finish().code
    print(f"{load.summary()}; the API was back after {seconds:.1f} s")
    assert seconds < 15
    assert not load.failures


def test_the_upgrade_fails_no_request_through_any_backend(inventory):
    before = outages()
    with Load(readers=2, backup_users=2) as load:
        result = upgrade(*inventory, soak=0)
    print(f"{load.summary()}; the run took {result.report['seconds']} s")
    assert not load.failures
    for host, servers in outages().items():
        assert len(servers) == 4
        assert all(now[0] > then[0] and now[1] == then[1] for now, then in zip(servers, before[host])), servers
    assert {row["availability_zone"] for row in sql("SELECT availability_zone FROM backups")} == {"nova", "west"}
    assert "backups in zone west" in warnings(result)
    assert balancers_are_clear()
    assert f"{USER} : " in on_host("cinder3", "journalctl -t sudo")
    observe.assert_settled(26, addon=True)


def test_a_day_2_module_trusts_the_private_ca(tmp_path):
    volume = Cloud().create_volume(name="over-tls", availability_zone="west")
    untrusting = tmp_path / "clouds.yaml"
    untrusting.write_text("".join(line for line in paths.CLOUDS.open() if "cacert" not in line))

    def play(**connection):
        arguments = {"cloud": "lab", "volumes": ["over-tls"], **connection}
        tasks = [{"rollout.cinder.backup_status_info": arguments, "register": "found"}, {"debug": {"var": "found"}}]
        header = {"hosts": "localhost", "gather_facts": False, "environment": {"no_proxy": "*"}}
        (tmp_path / "play.yml").write_text(json.dumps([{**header, "tasks": tasks}]))
        return ansible_playbook("-i", "/dev/null", str(tmp_path / "play.yml"), check=False).stdout

    assert volume in play(clouds_file=str(paths.CLOUDS))
    assert "Set ca_cert" in play(clouds_file=str(untrusting))


def test_the_operators_own_tasks_drain_and_a_killed_run_is_made_good(inventory):
    variables = {
        "addon_state": "absent",
        "soak": 0,
        "haproxy_group": "none",
        "balancer_drain_tasks": SITE / "drain.yml",
        "balancer_restore_tasks": SITE / "restore.yml",
    }
    with Load(readers=2, backup_users=2) as load:
        run = Playbook("upgrade", *inventory, **variables)
        run.wait_for(r"(?s)Set this API to maint.*item=network02")
        run.kill()
        assert sorted(observe.balancer().values()) == ["MAINT", "UP"]
        result = upgrade(*inventory, **variables)
    print(f"{load.summary()}; the second run took {result.report['seconds']} s")
    assert not load.failures
    assert "may fail" not in warnings(result)
    apis = Options.of_running_lab().hosts_of("api")
    steered = set(on_host("lb2", "cat /run/steered").splitlines())
    assert steered == {f"{host.address} {state}" for host in apis for state in ("maint", "ready")}
    observe.assert_settled(26, addon=False)
