"""The dump, by real programs from real servers. DUMP_FLAVOURS="mariadb mysql" tries each program on each server."""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pymysql
import pytest
import sqlalchemy as sa
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host import dump
from ansible_collections.rollout.cinder.plugins.module_utils._inside import connection
from ansible_collections.rollout.cinder.plugins.module_utils._inside.helper import Helper
from databases import MYSQL, SYSTEM, Server, make_certificates

FLAVOURS = os.environ.get("DUMP_FLAVOURS", "mariadb").split()
PASSWORD = "hunter2 \"'#\\n$(x)`\n;"
ACCOUNTS = {"cinder": "", "encrypted": "REQUIRE SSL", "certified": "REQUIRE X509"}
LAYOUT = SimpleNamespace(config=SimpleNamespace(run={"id": "run"}), user=None, dump_shell=lambda: ["sh"])


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tls")
    make_certificates(directory)
    return directory


@pytest.fixture(scope="module", params=FLAVOURS, ids="from {}".format)
def flavour(request):
    return request.param


def serve(flavour, certificates):
    with tempfile.TemporaryDirectory() as home, Server(flavour, Path(home), certificates).running() as server:
        server.sql("CREATE DATABASE cinder CHARACTER SET utf8mb3", "CREATE TABLE cinder.things (name TEXT)")
        server.sql("INSERT INTO cinder.things VALUES ('Größe')")
        for name, needs in ACCOUNTS.items():
            password = PASSWORD.replace("\\", "\\\\").replace("'", "''")
            server.sql(f"CREATE USER {name} IDENTIFIED BY '{password}' {needs}", f"GRANT ALL ON cinder.* TO {name}")
        # PyMySQL 1.2.3 fails at an account's first login to MySQL, unless that is over TLS or a socket.
        pymysql.connect(unix_socket=str(server.socket), user="cinder", password=PASSWORD).close()
        yield server


@pytest.fixture(scope="module")
def server(flavour, tls):
    yield from serve(flavour, tls)


@pytest.fixture(scope="module")
def plain_server(flavour):
    yield from serve(flavour, None)


@pytest.fixture(params=FLAVOURS, ids="by {}".format)
def program(request, tmp_path, monkeypatch):
    """The only dump program on PATH."""
    found = MYSQL / "mysqldump" if request.param == "mysql" else Path(shutil.which("mariadb-dump", path=SYSTEM))
    (tmp_path / "bin").mkdir()
    for one in (found, *(Path(shutil.which(name, path=SYSTEM)) for name in ("sh", "mktemp", "rm"))):
        (tmp_path / "bin" / one.name).symlink_to(one)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return request.param


@pytest.fixture
def site(server, tls, tmp_path, program):
    return Site(server, tls, tmp_path)


class Site:
    def __init__(self, server, tls, directory):
        self.server, self.tls, self.directory, self.config = server, tls, directory, directory / "cinder.conf"
        self.arguments = {"directory": str(directory / "dumps/cinder")}

    def helper(self, user="cinder", query="", option_file="", parameters="", host="localhost", password=PASSWORD):
        def filled(text):
            return text.format(tls=self.tls, file=self.directory / "my.cnf", socket=self.server.socket)

        (self.directory / "my.cnf").write_text(filled(option_file))
        url = f"mysql+pymysql://{user}:{quote(password)}@{host}:{self.server.port}/cinder?{filled(query)}"
        self.config.write_text(f"[database]\nconnection = {url}\nconnection_parameters = {filled(parameters)}\n")
        return Helper("scheduler", ["--config-file", str(self.config)])

    def problem(self, helper):
        return dump.try_out(LAYOUT, helper, self.arguments)["problem"]

    def dumped(self, helper):
        return gzip.decompress(Path(dump.write(LAYOUT, helper, self.arguments)["path"]).read_bytes())


def told(options):
    return SimpleNamespace(client_options=lambda: options)


CLIENT = "ssl_cert={tls}/client.pem&ssl_key={tls}/client.key"
FILE = "read_default_file={file}"
CONNECTIONS = {
    "a CA": ("verify_name", {"user": "encrypted", "query": "ssl_ca={tls}/ca.pem"}),
    "a directory of CAs": ("verify_name", {"user": "encrypted", "query": "ssl_capath={tls}/authorities"}),
    "any name": ("verify_ca", {"user": "encrypted", "query": "ssl_ca={tls}/ca.pem&ssl_check_hostname=false"}),
    "the system's CAs": ("verify_ca", {"user": "encrypted", "query": "ssl_verify_cert=true"}),
    # PyMySQL then forgets the CA that it was given, and with it the name.
    "a CA that is overridden": (
        "verify_ca",
        {"user": "encrypted", "query": "ssl_ca={tls}/other.pem&ssl_verify_cert=true&ssl_verify_identity=true"},
    ),
    "ssl_verify_identity alone": ("unverified", {"user": "encrypted", "query": "ssl_verify_identity=true"}),
    "a cipher": ("unverified", {"user": "encrypted", "query": "ssl_cipher=ECDHE-RSA-AES256-GCM-SHA384"}),
    "a client certificate": ("unverified", {"user": "certified", "query": CLIENT, "host": "127.0.0.1"}),
    "connection_parameters": ("verify_name", {"user": "certified", "parameters": CLIENT + "&ssl_ca={tls}/ca.pem"}),
    "an option file": (
        "verify_name",
        {
            "user": "",
            "query": FILE,
            "option_file": "[client]\nuser=certified\nssl-ca={tls}/ca.pem\nssl_cert={tls}/both.pem",
        },
    ),
    "a group, and a key with a password": (
        "unverified",
        {
            "user": "certified",
            "query": FILE + "&read_default_group=site",
            "option_file": "[client]\nssl-ca=/none\n[site]\nbind-address=127.0.0.1\nssl-cert={tls}/client.pem\n"
            "ssl-key={tls}/locked.key\nssl-password=sesame",
        },
    ),
    "ssl_disabled": ("off", {"query": "ssl_disabled=true&ssl_ca={tls}/other.pem"}),
}


@pytest.mark.parametrize("name", CONNECTIONS)
def test_the_dump_gets_in_where_cinder_does_and_no_more_easily(site, plain_server, name, monkeypatch):
    level, settings = CONNECTIONS[name]
    with monkeypatch.context() as only_for_cinder:
        only_for_cinder.setenv("SSL_CERT_FILE", str(site.tls / "ca.pem"))
        options = site.helper(**settings).client_options()
    assert options["tls"] == level
    assert str(site.tls) not in dump.script(options, (), is_mariadb=True), "a container would not have these files"
    assert site.problem(told(options)) == ""
    assert "Größe".encode() in site.dumped(told(options))

    verifies = level.startswith("verify")
    with site.server.showing("impostor"):
        assert ("SSL" in site.problem(told(options))) == verifies
    if verifies:
        options["options"].update(port=str(plain_server.port), user="cinder")
        assert "SSL is required" in site.problem(told(options))


def test_a_wrong_name_is_refused_as_cinder_would(site):
    options = site.helper(query="ssl_ca={tls}/ca.pem").client_options()
    options["options"]["host"] = "127.0.0.2"
    assert "SSL" in site.problem(told(options))


def test_a_program_that_cannot_overlook_the_name_says_so(site, program):
    problem = site.problem(site.helper(query="ssl_ca={tls}/ca.pem&ssl_check_hostname=false", host="127.0.0.2"))
    assert "install MySQL's mysqldump" in problem if program == "mariadb" else problem == ""


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_a_plain_url_needs_nothing(site, plain_server, program, host):
    for server in (site.server, plain_server):
        site.server = server
        options = site.helper(host=host).client_options()
        if program == "mysql":
            # MySQL then no longer remembers the password, and wants it encrypted.
            server.sql("FLUSH PRIVILEGES")
        assert site.problem(told(options)) == ""


def test_a_socket_comes_before_the_host(site):
    assert site.problem(site.helper(query="unix_socket={socket}", host="192.0.2.1")) == ""
    assert site.problem(site.helper("root", FILE, "[client]\nsocket={socket}", password="")) == ""


def test_a_password_is_sent_as_the_same_bytes(site):
    secret = "é".encode("latin-1").decode(errors="surrogateescape")
    assert site.helper().client_options()["options"]["password"] == PASSWORD
    site.server.sql("SET NAMES latin1", b"CREATE USER IF NOT EXISTS accent IDENTIFIED BY '\xe9'")
    site.server.sql("GRANT ALL ON cinder.* TO accent")
    helper = site.helper("accent", password="é")
    assert (helper.client_options()["options"]["password"], site.problem(helper)) == (secret, "")


def test_no_secret_shows_in_a_process_or_has_a_name_on_disk(site):
    [real] = (site.directory / "bin").glob("*dump")
    spy = f'{shutil.which("cat", path=SYSTEM)} /proc/$$/cmdline /proc/$$/environ /proc/$PPID/cmdline >>"$0.seen"'
    spy += f'; {shutil.which("ls", path=SYSTEM)} -l /proc/$$/fd >"$0.files"'
    text = f'#!/bin/sh\n{spy}\nexec {real.readlink()} "$@"\n'
    real.unlink()
    real.write_text(text)
    real.chmod(0o755)
    site.dumped(site.helper("certified", CLIENT))
    seen = Path(f"{real}.seen").read_bytes()
    assert b"--single-transaction" in seen and b"hunter2" not in seen and b"PRIVATE KEY" not in seen
    opened = [line for line in Path(f"{real}.files").read_text().splitlines() if "/tmp." in line]
    assert len(opened) == 3 and all(line.endswith("(deleted)") for line in opened)


def test_preflight_changes_nothing_and_names_each_problem(site):
    helper = site.helper()
    assert site.problem(helper) == "" and not (site.directory / "dumps").exists()
    site.server.sql("CREATE USER IF NOT EXISTS blind", "GRANT INSERT ON cinder.* TO blind")
    assert "denied" in site.problem(site.helper("blind", password=""))
    with pytest.raises(RolloutError, match=r"(?s)dump failed.*denied"):
        site.dumped(site.helper("blind", password=""))
    assert not list((site.directory / "dumps/cinder").iterdir())

    site.arguments["directory"] = str(site.config / "dumps")
    next((site.directory / "bin").glob("*dump")).unlink()
    assert site.problem(site.helper()).splitlines() == [
        f"{site.config} is not a directory that can be written to. Check rollout_dump_dir.",
        "There is no mariadb-dump or mysqldump. Install one.",
    ]


def test_another_driver_is_followed_only_where_its_url_is_plain(site):
    url = sa.make_url(f"mysql://cinder:{quote(PASSWORD)}@127.0.0.1:{site.server.port}/cinder?charset=utf8")
    assert site.problem(told(connection.client_options(SimpleNamespace(driver="mysqldb", url=url)))) == ""
    with pytest.raises(RolloutError, match="sets ssl_mode"):
        connection.client_options(SimpleNamespace(driver="mysqldb", url=url.update_query_string("ssl_mode=REQUIRED")))


def test_cinders_database_loads_back_with_only_cinders_grants(site):
    helper, server = site.helper(), site.server
    manage = Path(sys.executable).with_name("cinder-manage")
    subprocess.run([manage, "--config-file", site.config, "db", "sync"], check=True, env={"PATH": SYSTEM})

    def contents():
        tables = [name for (name,) in server.sql("SHOW TABLES FROM cinder")]
        return {name: server.sql(f"SELECT * FROM cinder.`{name}`") for name in tables}

    before = contents()
    assert before["volume_types"] and (server.flavour == "mariadb" or server.sql("SELECT @@gtid_executed")[0][0])
    helper.take_lease({"id": "run"}, None)
    text = site.dumped(helper)
    server.sql("DROP DATABASE cinder", "CREATE DATABASE cinder CHARACTER SET utf8mb3")
    load = [server.client(), "--no-defaults", f"--socket={server.socket}", "--user=cinder", "cinder"]
    subprocess.run(load, input=text, check=True, env={"PATH": SYSTEM, "MYSQL_PWD": PASSWORD})
    assert contents() == before
