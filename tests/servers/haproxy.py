"""A throw-away HAProxy on loopback, in front of three web servers that answer as Cinder's API does."""

import csv
import http.client
import http.server
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ansible_collections.rollout.cinder.plugins.module_utils._host.haproxy import notes
from rabbitmq import free_port, until

CONFIGURATION = """
global
    stats socket {home}/admin level admin
    stats socket {home}/operator
defaults
    mode http
    retries 0
    timeout connect 5s
    timeout check 10s
    timeout client 1m
    timeout server 1m
    option httpchk GET /healthcheck
    default-server check inter {inter} rise 2 fall {fall} {options}
listen inner
    bind 127.0.0.1:{port}
    server a {a} {a_options}
    server b {b} {b_options}
    server c {c} {c_options}
backend public
    server a-public {a}
    server b-public {b}
    server c-public {c}
backend keystone
    server a 127.0.0.1:{port} no-check
"""


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        api = self.server.api
        status = 200 if self.path == "/healthcheck" else api.status_for_a_token
        if self.path.startswith("/user"):
            api.requests.append(time.monotonic())
            time.sleep(float(self.path.partition("?")[2] or 0))
            status = 500 if status == 500 else 200
        self.send_response(status)
        self.send_header("Content-Length", "1")
        self.end_headers()
        self.wfile.write(api.name.encode())

    def log_message(self, *_):
        pass


class Api:
    def __init__(self, name, tls, keeps_alive):
        self.name, self.port, self.status_for_a_token, self.requests = name, free_port(), 401, []
        self._tls, self._version = tls, "HTTP/1.1" if keeps_alive else "HTTP/1.0"
        self.start()

    def start(self):
        handler = type("Handler", (Handler,), {"protocol_version": self._version})
        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", self.port), handler)
        self._server.api, self._server.handle_error = self, lambda *_: None
        self._server.socket.listen(128)
        if self._tls:
            self._server.socket = self._tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


class Site:
    def __init__(self, programs, home, tls=False, keeps_alive=False, **settings):
        self._programs, self.home, self.port, self._processes = programs, home, free_port(), []
        self.notes = home / "notes"
        context = self._certify() if tls else None
        self.apis = {name: Api(name, context, keeps_alive) for name in "abc"}
        values = {"inter": "3s" if tls else "500ms", "fall": 2, "options": "ssl verify none" if tls else ""}
        values.update({f"{name}_options": "" for name in self.apis})
        values.update({name: f"127.0.0.1:{api.port}" for name, api in self.apis.items()})
        (home / "haproxy.cfg").write_text(CONFIGURATION.format(home=home, port=self.port, **{**values, **settings}))
        self.arguments = {"socket_path": f"{home}/admin", "backends": ["inner", "elsewhere"], "timeout": 5}

    def _certify(self):
        pem = self.home / "api.pem"
        new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=api"
        subprocess.run(["openssl", *new.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pem)
        return context

    def start(self, *wrapper):
        """Or reload."""
        libraries = ":".join(map(str, self._programs.glob("**/lib/*-linux-gnu*")))
        replaced = [word for old in self._processes[-1:] for word in ("-sf", str(old.pid))]
        argv = [self._programs / "usr/sbin/haproxy", "-q", "-db", "-f", self.home / "haproxy.cfg", *replaced]
        self._processes.append(subprocess.Popen([*wrapper, *argv], env={"LD_LIBRARY_PATH": libraries}))
        until(lambda: f"Pid: {self._processes[-1].pid}\n" in self.ask("show info"))

    def stop(self):
        while self._processes:
            process = self._processes.pop()
            process.kill()
            process.wait()

    def ask(self, command):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.connect(f"{self.home}/admin")
            connection.sendall(f"{command}\n".encode())
            return connection.makefile().read()
        return ""

    def column(self, name):
        rows = csv.DictReader(self.ask("show stat -1 4 -1").removeprefix("# ").splitlines())
        return {f"{row['pxname']}/{row['svname']}": row[name] for row in rows}

    def out(self):
        return {path for path, status in self.column("status").items() if status.startswith(("MAINT", "DRAIN"))}

    def connection(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)

    def get(self, seconds=0, connection=None):
        """A user's request: the name of the API that served it, or the status of its failure."""
        with closing(self.connection()) as fresh:
            (connection or fresh).request("GET", f"/user?{seconds}")
            answer = (connection or fresh).getresponse()
            body = answer.read().decode()
        return body if answer.status == 200 else answer.status

    def serving(self):
        return {self.get() for _ in range(6)}


@contextmanager
def site(programs, monkeypatch, **settings):
    with tempfile.TemporaryDirectory(prefix="haproxy-") as home:
        running = Site(programs, Path(home), **settings)
        monkeypatch.setattr(notes, "DIRECTORY", running.notes)
        try:
            running.start()
            yield running
        finally:
            with notes.locked():
                shutil.rmtree(running.notes)
            running.stop()
            for api in running.apis.values():
                api.stop()
