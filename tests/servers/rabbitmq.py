"""A throw-away RabbitMQ on loopback."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


def until(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Not within {seconds} s"
        time.sleep(0.05)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class RabbitMQ:
    def __init__(self, programs, home):
        self.port, self.log = free_port(), home / "output"
        self.url = f"rabbit://guest:guest@127.0.0.1:{self.port}/"
        (home / "rabbitmq.conf").write_text(f"listeners.tcp.1 = 127.0.0.1:{self.port}\n")
        (home / "plugins").write_text("[].\n")
        on_loopback = "-kernel inet_dist_use_interface {127,0,0,1}"
        self.environment = {
            "PATH": f"{programs}/lib/rabbitmq/sbin:{programs}/bin:/usr/bin:/bin",
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(free_port()),
            "RABBITMQ_NODENAME": "rabbit@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONFIG_FILE": f"{home}/rabbitmq.conf",
            "RABBITMQ_ENABLED_PLUGINS_FILE": f"{home}/plugins",
            "RABBITMQ_MNESIA_BASE": f"{home}/data",
            "RABBITMQ_LOG_BASE": f"{home}/log",
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": f"+sbwt none +sbwtdcpu none +sbwtdio none {on_loopback}",
            "RABBITMQ_CTL_ERL_ARGS": on_loopback,
        }

    def wait(self):
        def listens():
            assert "BOOT FAILED" not in self.log.read_text(), self.log.read_text()
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", self.port)) == 0

        until(listens, 300)

    def control(self, *args):
        subprocess.run(["rabbitmqctl", *args], env=self.environment, check=True)

    @contextmanager
    def running(self, program):
        with self.log.open("a") as log:
            process = subprocess.Popen([program], env=self.environment, stdout=log, stderr=log, start_new_session=True)
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@contextmanager
def rabbitmq(programs):
    """It starts in the background: call `wait`."""
    with tempfile.TemporaryDirectory(prefix="rabbitmq-") as home:
        broker = RabbitMQ(programs, Path(home))
        with broker.running("epmd"), broker.running("rabbitmq-server"):
            yield broker
