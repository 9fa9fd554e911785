"""The real SDK against a Keystone and a Cinder of a few lines, on loopback."""

import json
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._api import connection, errors
from ansible_collections.rollout.cinder.plugins.module_utils._api.client import Cinder
from ansible_collections.rollout.cinder.plugins.module_utils._api.connection import connect

PASSWORD = "s3cret-pass"
pytestmark = pytest.mark.filterwarnings("ignore:Support for InfluxDB")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        server = self.server
        if self.path.endswith("/auth/tokens"):
            server.logins += 1
            endpoint = {"interface": "public", "region_id": "one", "url": f"{server.url}/volume/v3"}
            catalog = [{"type": "volumev3", "endpoints": [endpoint]}]
            token = {"expires_at": "2999-01-01T00:00:00Z", "catalog": catalog, "methods": ["password"]}
            token["issued_at"] = "2021-03-04T05:06:07.000000Z"
            self.answer(201 if PASSWORD in body else 401, {"token": token}, {"X-Subject-Token": f"t{server.logins}"})
        elif self.path.startswith("/volume"):
            server.tokens.append(self.headers["X-Auth-Token"])
            status, version = server.script.pop(0) if server.script else (200, "volume 3.71")
            self.answer(status, {"version": version}, {"OpenStack-API-Version": version})
        else:
            self.answer(200, {"version": {"id": "v3.14", "status": "stable", "links": [self.self_link()]}}, {})

    do_GET = do_POST

    def self_link(self):
        return {"rel": "self", "href": f"{self.server.url}/v3"}

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Type": "application/json"}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OS_") or name.endswith("_CA_BUNDLE")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(connection, "RETRY_DELAY", 0.001)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as started:
        started.url = f"http://127.0.0.1:{started.server_port}"
        started.logins, started.tokens, started.script = 0, [], []
        threading.Thread(target=started.serve_forever, args=(0.01,)).start()
        yield started
        started.shutdown()


@pytest.fixture
def params(server, tmp_path):
    def write(password=PASSWORD, edit=lambda text: text, encoding="utf-8"):
        text = (
            f"clouds:\n  prod:\n    auth:\n      auth_url: {server.url}/v3\n      username: admin\n"
            f"      password: {password}\n      project_id: p\n      user_domain_id: default\n"
        )
        (tmp_path / "clouds.yaml").write_bytes(edit(text).encode(encoding))
        return {"cloud": "prod", "clouds_file": str(tmp_path / "clouds.yaml")}

    return write


def fail_with(*statuses):
    return [(status, "volume 3.71") for status in statuses]


def test_the_time_is_that_of_the_new_token(params):
    api = connect(params())
    api.request("GET", "volumes")
    assert f"{api.now():%F %H}" == "2021-03-04 05"


def test_without_a_token_the_time_is_that_of_the_answers(server, monkeypatch):
    monkeypatch.setattr(Handler, "date_time_string", lambda self: "Thu, 04 Mar 2021 09:00:00 GMT")
    api = connect({"cloud": {"auth_type": "none", "block_storage_endpoint_override": f"{server.url}/volume/v3"}})
    api.request("GET", "volumes")
    assert f"{api.now():%F %H}" == "2021-03-04 09"


def test_a_token_that_expires_is_renewed(server, params):
    api = connect(params())
    server.script = fail_with(401)
    assert api.request("POST", "volumes/v/action", json={}).status == 200
    assert server.tokens == ["t1", "t2"]


@pytest.mark.parametrize(("method", "status"), [("GET", 502), ("GET", 503), ("POST", 503)])
def test_another_backend_is_tried(server, params, method, status):
    server.script = fail_with(status, status)
    assert connect(params()).request(method, "volumes").status == 200


def test_a_write_that_may_have_happened_is_not_repeated(server, params):
    server.script = fail_with(504)
    with pytest.raises(errors.Unavailable):
        connect(params()).request("POST", "volumes")
    assert len(server.tokens) == 1


def test_retries_end(server, params):
    server.script = fail_with(*[503] * 9)
    with pytest.raises(errors.Unavailable, match="load balancer"):
        connect(params()).request("GET", "volumes")
    assert len(server.tokens) == 5


def test_a_stock_backends_answer_is_not_taken_for_the_addons(server, params):
    with_addon = (200, "volume 3.71, backup-status 1.0")
    server.script = [with_addon, *fail_with(200, 200), with_addon]
    cinder = Cinder.detect(connect(params()))
    assert cinder.get("volumes/detail") == {"version": with_addon[1]}
    with pytest.raises(errors.CloudError, match="others lack it"):
        cinder.get("volumes/detail")


def test_a_private_ca(server, params, tmp_path):
    certificate, key = tmp_path / "ca.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")

    assert connect({**params(), "ca_cert": str(certificate)}).request("GET", "volumes").status == 200
    for edit in (lambda text: text, lambda text: text.replace("/v3", "")):
        with pytest.raises(errors.UntrustedCertificate, match="ca_cert"):
            connect(params(edit=edit))
    with pytest.raises(errors.InvalidInput, match=r"absent\.pem"):
        connect({**params(), "ca_cert": str(tmp_path / "absent.pem")})


def test_nobody_listens(server, params):
    server.shutdown()
    server.server_close()
    with pytest.raises(errors.Unreachable, match=f"Cannot reach Keystone at {server.url}"):
        connect(params())


@pytest.mark.parametrize(
    ("options", "changes", "message"),
    [
        ({"password": "wrong-pass"}, {}, "Keystone refused the credentials"),
        ({}, {"cloud": "stage"}, "Unknown cloud 'stage'.* defines: prod"),
        ({}, {"region_name": "two"}, "region"),
        ({}, {"clouds_file": "/absent.yaml"}, "Cannot read the clouds file"),
        ({"password": f"@{PASSWORD}"}, {}, "not valid YAML near line 6"),
        ({"edit": lambda text: text.replace("username", "login")}, {}, "login"),
        ({"edit": lambda text: text.replace("auth_url", "url")}, {}, "auth_url"),
        ({"edit": lambda text: text.replace("http://", "")}, {}, "http"),
    ],
)
def test_a_mistake_is_named_without_the_password(params, options, changes, message):
    with pytest.raises(errors.CloudError, match=message) as caught:
        connect({**params(**options), **changes})
    assert "-pass" not in str(caught.value)


def test_a_file_saved_on_windows(server, params):
    api = connect(params(edit=lambda text: text.replace("\n", "\r\n"), encoding="utf-8-sig"))
    assert api.endpoint == f"{server.url}/volume/v3"


def test_the_named_file_beats_the_environments(params, tmp_path, monkeypatch):
    (tmp_path / "other.yaml").write_text("clouds: {other: {}}")
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "other.yaml"))
    assert connect(params()).request("GET", "volumes").status == 200


def test_a_blank_region_is_no_region(params):
    assert connect(params(edit=lambda text: f"{text}    region_name:\n")).request("GET", "volumes").status == 200
