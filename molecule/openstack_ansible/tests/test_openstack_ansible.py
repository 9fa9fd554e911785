"""The tests run in order, on one cloud."""

from pathlib import Path

from lab import topology
from lab.layouts.openstack_ansible import deploy, environment
from lab.options import Options
from support import Load, deployment, observe, on_host
from support.rollout import rollback, upgrade

HOOKS = Path(__file__).parents[1] / "tasks"
BUILT, OURS = environment("31.0.0"), environment("rollout-26")
NAMING = "/etc/systemd/system/cinder-*.service /etc/uwsgi/* /etc/sudoers.d/* /etc/cinder/rootwrap.conf"


def named():
    """Every environment that a host's files name."""
    script = f"{{ cat {NAMING}; readlink /etc/cinder; }} | grep -o '/openstack/venvs/cinder-[^/]*'"
    return {name for host in observe.hosts() for name in on_host(host, script).split()}


def test_to_an_environment_that_was_built_already_and_back_under_load():
    on_host("cinder1", "echo '{}' > /etc/cinder/policy.yaml")
    files = f"cat {NAMING}; readlink /etc/cinder; stat -c '%n %U %G %a' {NAMING} /etc/cinder/cinder.conf"
    before = on_host("cinder1", files)
    with Load(backup_users=2) as load:
        held = upgrade(venv_target=BUILT, hold=True, expect="held")
        assert {(seen["release"], bool(seen["addon"])) for seen in observe.processes().values()} == {("26", True)}
        assert named() == {BUILT}
        assert on_host("cinder1", "cd /etc/cinder; stat -c '%G %a' cinder.conf; cat policy.yaml") == "cinder 640\n{}\n"
        rollback()
    print(load.summary())
    assert not load.failures
    assert list(held.report["layouts"].values()) == [{"layout": "venv", "preset": "openstack-ansible"}] * 3
    assert on_host("cinder1", files) == before
    observe.assert_settled(25, addon=False)


def test_to_a_new_environment_and_through_the_next_deployment_runs():
    result = upgrade(balancer_drain_tasks=HOOKS / "respawn_worker.yml", balancer_restore_tasks=HOOKS / "nothing.yml")
    assert named() == {OURS}
    for host in observe.hosts():
        on_host(host, "test -e /root/respawned")
    file = result.directory / "user_rollout_cinder.yml"
    assert str(file) in result.output

    # One host has a run with the file as it is. Another gets a new environment, as from a newer checkout.
    pinned = environment(deployment.variables(file, cinder_bin="")["cinder_venv_tag"])
    on_host("cinder2", f"rm -r {BUILT}/etc/cinder/cinder.conf.d {BUILT}/lib/*/site-packages/cinder-backup-status.pth")
    options = Options.of_running_lab()
    for name, venv in (("cinder1", pinned), ("cinder2", BUILT)):
        host, wanted = topology.BY_NAME[name], deployment.variables(file, cinder_bin=f"{venv}/bin")
        overrides = {kind: wanted[f"cinder_{kind}_init_overrides"]["Service"] for kind in options.services(host)}
        deployment.stop(host)
        deploy(host, options, venv, on_host(name, "cat /etc/cinder/cinder.conf"), overrides)
        on_host(name, "systemctl daemon-reload")
    deployment.start_all()
    assert named() == {OURS, BUILT}
    observe.assert_settled(26, addon=True)
