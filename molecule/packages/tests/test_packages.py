"""The tests run in order, on one cloud."""

import json
from contextlib import contextmanager

import pytest

from lab.layouts.packages import APACHE_HOST, LATER, NEXT
from lab.options import Options
from lab.shell import wait_for
from support import Load, observe, on_host
from support.rollout import Playbook, rollback, upgrade

# A job that never ends must fail the test soon.
GOAL = {"release": "26.90", "drain_timeout": 60}
JOURNAL = "/var/lib/rollout-cinder/packages/installing.json"
# What an install must leave as the site made it.
SITE = """cat /etc/cinder/cinder.conf /etc/cinder/cinder-api-uwsgi.ini; tail /usr/sbin/policy-rc.d* 2>&1
    apt-mark showhold; apt-mark showmanual; debconf-show cinder-common | grep configure_db"""


def everywhere(command):
    return {host: on_host(host, command) for host in observe.hosts()}


def starts():
    """How many invocations of each unit the journal has seen."""
    options, found = Options.of_running_lab(), {}
    for host in options.cinder_hosts:
        entries = on_host(host.name, "journalctl --output=json --output-fields=UNIT,INVOCATION_ID _PID=1")
        seen = {(entry.get("UNIT"), entry.get("INVOCATION_ID")) for entry in map(json.loads, entries.splitlines())}
        for unit in (options.layout.unit_on(host, service) for service in options.services(host)):
            found[host.name, unit] = sum(name == f"{unit}.service" and bool(start) for name, start in seen)
    return found


def loaded():
    return {(seen["release"], bool(seen["addon"])) for seen in observe.processes().values()}


@pytest.fixture(scope="module")
def site():
    on_host("cinder2", "printf '#!/bin/sh\\nexit 0\\n' | install /dev/stdin /usr/sbin/policy-rc.d")
    on_host("cinder2", "apt-mark hold python3-cinder cinder-volume; sed -i /^my_ip/d /etc/cinder/cinder.conf")
    return everywhere(SITE)


@pytest.fixture(scope="module")
def stock_packages():
    return everywhere("dpkg-query --show")


@contextmanager
def one_roll(site):
    """No user notices, each unit restarts once, and neither Apache nor its other site ever does."""
    neighbour = "curl --max-time 10 --silent --fail http://127.0.0.1:8080/"
    before, neighbour_pid = starts(), on_host(APACHE_HOST.name, neighbour)
    with Load() as load:
        yield
    print(load.summary())
    assert not load.failures
    assert load.jobs.attempts["backup"]
    assert starts() == {place: count + (place[1] != "apache2") for place, count in before.items()}
    assert on_host(APACHE_HOST.name, neighbour) == neighbour_pid
    assert everywhere(SITE) == site


def test_a_version_that_the_repository_lacks_changes_nothing(site, stock_packages):
    before = observe.processes()
    result = upgrade(**GOAL, package_version="26.90.0-7", expect="failed")
    assert f"apt has no Cinder 2:26.90.0-7, and offers {NEXT}" in result.report["error"]
    assert (observe.processes(), everywhere("dpkg-query --show")) == (before, stock_packages)


def test_a_patch_upgrade_to_the_repositorys_candidate(site):
    with one_roll(site):
        result = upgrade(**GOAL)
    assert loaded() == {(NEXT, True)}
    assert result.report["layouts"] == {host: {"layout": "packages", "preset": "debian"} for host in observe.hosts()}
    assert "Only Cinder's own WSGI processes" in result.output


def test_rollback_after_done_to_versions_that_no_repository_has(site, stock_packages):
    with one_roll(site):
        rollback(drain_timeout=GOAL["drain_timeout"])
    assert loaded() == {("stock", False)}
    assert everywhere("dpkg-query --show") == stock_packages


def test_a_run_killed_during_an_install_is_finished_by_the_next(site):
    before = observe.processes()
    with one_roll(site):
        run = Playbook(**GOAL, package_version=NEXT)
        wait_for("an install", lambda: not run.running or on_host("cinder1", f"ls {JOURNAL}"))
        assert run.running, run.output[-4000:]
        run.kill()
        wait_for("its end", lambda: not on_host("cinder1", f"ls {JOURNAL} 2>/dev/null || true"))
        assert on_host("cinder1", "dpkg-query --show --showformat '${Version}' python3-cinder") == NEXT
        assert observe.processes() == before
        upgrade(**GOAL, package_version=NEXT)
    observe.assert_settled(NEXT, addon=True)


def test_the_add_on_survives_an_ordinary_apt_upgrade():
    on_host(
        "cinder1",
        """set -e; sed -i s/next/later/ /etc/apt/sources.list; apt-get update
        echo 'cinder-common cinder/configure_db boolean false' | debconf-set-selections
        DEBIAN_FRONTEND=noninteractive apt-get upgrade --yes -oDPkg::Options::=--force-confold""",
    )

    def restarted_with_the_add_on():
        found = [seen for (host, _binary), seen in observe.processes().items() if host == "cinder1"]
        return {(seen["release"], bool(seen["addon"])) for seen in found} == {(LATER, True)}

    wait_for("cinder1's services", restarted_with_the_add_on, timeout=90, interval=1)
