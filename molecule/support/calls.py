"""A stream of RPC calls into the queues that carry Cinder's work, so dense that any gap in a restart loses some."""

from __future__ import annotations

import json
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lab import credentials, paths

CALLER = """
import json, sys, threading
import oslo_messaging as messaging
from oslo_config import cfg

transport = messaging.get_rpc_transport(cfg.CONF, sys.stdin.readline().strip())
request = {"name": "LogLevel", "namespace": "cinder", "version": "1.0", "data": {"prefix": "cinder.service"}}
request = {f"versioned_object.{key}": value for key, value in request.items()}
done, answered, lost = threading.Event(), [], []

def call(**address):
    client = messaging.get_rpc_client(transport, messaging.Target(version="3.7", **address), timeout=20)
    while not done.is_set():
        try:
            answered.append(client.call({"is_admin": True}, "get_log_levels", log_request=request))
        except messaging.MessagingTimeout:
            lost.append(address["topic"])

addresses = [{"topic": "cinder-scheduler"}, {"topic": "cinder-volume.lab@lab", "server": "lab"}]
threads = [threading.Thread(target=call, kwargs=address) for address in addresses * 12]
for number, thread in enumerate(threads):
    done.wait(0.02)
    thread.start()
sys.stdin.read()
done.set()
for thread in threads:
    thread.join()
print(json.dumps({"answered": len(answered), "lost": lost}))
"""


@contextmanager
def rpc_calls() -> Iterator[dict[str, Any]]:
    """After the block, the result has the count of calls `answered`, and the topics of those `lost`."""
    result: dict[str, Any] = {}
    command = f"/opt/keystone/current/bin/python -c {shlex.quote(CALLER)}"
    argv = ["ssh", "-F", str(paths.SSH_CONFIG), "infra", command]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as caller:
        print(f"rabbit://cinder:{credentials.password()}@infra/", file=caller.stdin, flush=True)
        yield result
        result.update(json.loads(caller.communicate(timeout=60)[0]))
