"""The faults. Each strikes as its block is entered, and what it hit is back when the block has been left."""

from __future__ import annotations

import os
import signal
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from chaos.allowance import Outage
from chaos.seeds import WORKERS, Fault
from chaos.users import file_of
from lab import cgroups, haproxy, hosts, lifecycle, rabbitmq, topology
from lab.shell import wait_for
from support import Cloud, observe, on_host, sql
from support.hosts import until
from support.load import CountedCloud
from support.rollout import Playbook
from support.tally import Tally

BURST = 120
# Longer than anything of the run's may stay in the way, and shorter than an RPC timeout.
ALARM_SECONDS = 16
# The allowance ends then at the latest, so that a run which keeps a service down cannot stretch it.
RETURN_SECONDS = 60


@dataclass
class Scene:
    """`host` is the one that the fault is for. The control has no `run`."""

    host: str
    run: Playbook | None
    volumes: list[str]
    outage: Outage = field(default_factory=lambda: Outage(time.time()))
    requests: Tally = field(default_factory=Tally)


@contextmanager
def kill_controller(scene: Scene) -> Iterator[None]:
    assert scene.run
    scene.run.kill()
    yield


@contextmanager
def ctrl_c(scene: Scene) -> Iterator[None]:
    assert scene.run
    scene.run.interrupt()
    yield


@contextmanager
def kill_helper(scene: Scene) -> Iterator[None]:
    def killed() -> bool:
        found = False
        for pid in cgroups.processes(topology.BY_NAME[scene.host]):
            with suppress(OSError):
                if b"._inside.main import" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    os.kill(pid, signal.SIGKILL)
                    found = True
        return found

    until(killed, 10)
    yield


@contextmanager
def power_cut(scene: Scene) -> Iterator[None]:
    host = topology.BY_NAME[scene.host]
    hosts.power_off(host)
    wait_for(f"HAProxy to miss {host.name}", lambda: observe.balancer()[host.name] != "UP", 15, 0.1)
    scene.outage.unrouted = time.time()
    yield
    # Otherwise RabbitMQ would take minutes to miss it, and MariaDB hours.
    on_host("infra", f"ss --kill dst {host.address}")
    lifecycle.start_host(host)
    _await_queues([host.name])
    scene.outage.back = time.time()
    # Its API gets no request until HAProxy has seen it well, so that adds nothing to the allowance.
    wait_for(f"the API on {host.name}", lambda: observe.api_is_healthy(host.name), RETURN_SECONDS)


@contextmanager
def restart_mariadb(scene: Scene) -> Iterator[None]:
    on_host("infra", "systemctl restart mariadb")
    scene.outage.back = time.time()
    yield


@contextmanager
def restart_rabbitmq(scene: Scene) -> Iterator[None]:
    on_host("infra", "systemctl restart rabbitmq-server")
    _await_queues(observe.hosts())
    scene.outage.back = time.time()
    yield


@contextmanager
def restart_haproxy(scene: Scene) -> Iterator[None]:
    on_host("infra", "systemctl restart haproxy")
    wait_for("HAProxy", haproxy.servers, RETURN_SECONDS, 0.05)
    scene.outage.back = time.time()
    yield


@contextmanager
def rabbitmq_alarm(scene: Scene) -> Iterator[None]:
    rabbitmq.evaluate("vm_memory_monitor:set_vm_memory_high_watermark(0.0)")
    ends = time.time() + ALARM_SECONDS
    until(lambda: "memory" in "".join(rabbitmq.evaluate('io:format("~p~n", [rabbit_alarm:get_alarms()])')), 5)
    yield
    time.sleep(max(0, ends - time.time()))
    rabbitmq.evaluate("vm_memory_monitor:set_vm_memory_high_watermark(0.4)")


@contextmanager
def burst_of_backups(scene: Scene) -> Iterator[None]:
    cloud = CountedCloud(scene.requests)
    cloud.session.get_token()
    with ThreadPoolExecutor(BURST) as threads:
        for volume in scene.volumes:
            threads.submit(cloud.start_backup, volume)
        yield
    assert scene.requests.total == BURST


def small_volumes() -> list[str]:
    """For the burst: copies of one real volume's row, each with a file of a few bytes, which is all that is read."""
    model, ids = Cloud("lab-member").create_volume(name="burst"), [str(uuid.uuid4()) for _ in range(BURST)]
    copies = "".join(f"UPDATE model SET id = '{one}'; INSERT INTO volumes SELECT * FROM model;" for one in ids)
    sql(f"CREATE TEMPORARY TABLE model SELECT * FROM volumes WHERE id = '{model}'; {copies}")
    owner = file_of(model).stat()
    for one in ids:
        file_of(one).write_text(one)
        os.chown(file_of(one), owner.st_uid, owner.st_gid)
    return ids


def _await_queues(names: list[str]) -> None:
    missing = {
        rabbitmq.own_queue(kind, f"{name}@lab" if kind == "volume" else name) for kind in WORKERS for name in names
    }

    def each_was_served() -> bool:
        missing.difference_update(rabbitmq.served_queues())
        return not missing

    wait_for(f"the services of {', '.join(names)} to listen", each_was_served, RETURN_SECONDS)


STRIKES: dict[Fault, Callable[[Scene], AbstractContextManager[None]]] = {
    "kill_controller": kill_controller,
    "ctrl_c": ctrl_c,
    "kill_helper": kill_helper,
    "cut_restarting_host": power_cut,
    "cut_stand_in": power_cut,
    "restart_mariadb": restart_mariadb,
    "restart_rabbitmq": restart_rabbitmq,
    "restart_haproxy": restart_haproxy,
    "rabbitmq_alarm": rabbitmq_alarm,
    "burst_of_backups": burst_of_backups,
}
