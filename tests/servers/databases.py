"""A throw-away MariaDB or MySQL on loopback, with certificates of its own."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pymysql

MYSQL = Path(__file__).parents[2] / ".venv/mysql/bin"
SYSTEM = f"{os.defpath}:/usr/sbin"


def make_certificates(directory):
    """The servers' are for `localhost`, so 127.0.0.2 is a wrong name. Another authority signs the impostor's."""

    def openssl(command):
        subprocess.run(["openssl", *command.split()], cwd=directory, check=True, capture_output=True)

    def make(name, subject, more=""):
        openssl(f"req -x509 -newkey rsa:2048 -nodes -subj /CN={subject} -keyout {name}.key -out {name}.pem {more}")

    make("ca", "ca")
    make("other", "other")
    for name, ca in (("server", "ca"), ("impostor", "other"), ("client", "ca")):
        extensions = "-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost"
        make(name, "localhost", f"-CA {ca}.pem -CAkey {ca}.key {extensions}")
    openssl("pkey -in client.key -aes256 -passout pass:sesame -out locked.key")
    # MySQL shows only a certificate that it trusts itself.
    for name, parts in {"both.pem": ("client.key", "client.pem"), "every-ca.pem": ("ca.pem", "other.pem")}.items():
        (directory / name).write_text("".join((directory / part).read_text() for part in parts))
    (directory / "authorities").mkdir()
    shutil.copy(directory / "ca.pem", directory / "authorities")
    openssl("rehash authorities")


class Server:
    def __init__(self, flavour, home, certificates):
        self.flavour, self.home, self.certificates, self.socket = flavour, home, certificates, home / "socket"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def sql(self, *statements):
        with pymysql.connect(unix_socket=str(self.socket), user="root", autocommit=True) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall()

    def client(self):
        return MYSQL / "mysql" if self.flavour == "mysql" else "mariadb"

    @contextlib.contextmanager
    def showing(self, name):
        reload = "ALTER INSTANCE RELOAD TLS" if self.flavour == "mysql" else "FLUSH SSL"
        try:
            self._put_certificate(name)
            self.sql(reload)
            yield
        finally:
            self._put_certificate("server")
            self.sql(reload)

    @contextlib.contextmanager
    def running(self):
        log, environment = self.home / "log", {**os.environ, "PATH": SYSTEM}
        common = ["--no-defaults", f"--datadir={self.home}/data", f"--user={getpass.getuser()}"]
        if self.flavour == "mysql":
            install = [MYSQL / "mysqld", *common, "--initialize-insecure"]
            serve = [MYSQL / "mysqld", *common, "--gtid-mode=ON", "--enforce-gtid-consistency", "--mysqlx=OFF"]
            serve += ["--sync-binlog=0", *([] if self.certificates else ["--tls-version="])]
        else:
            install = ["mariadb-install-db", *common, "--auth-root-authentication-method=normal", "--skip-test-db"]
            serve = ["mariadbd", *common]
        serve += [f"--socket={self.socket}", f"--port={self.port}", f"--log-error={log}"]
        serve += ["--bind-address=127.0.0.1,127.0.0.2"]
        if self.certificates:
            self._put_certificate("server")
            serve += [f"--ssl-ca={self.certificates}/every-ca.pem", f"--ssl-cert={self.home}/shown.pem"]
            serve += [f"--ssl-key={self.home}/shown.key"]
        subprocess.run(install, check=True, capture_output=True, env=environment)
        with subprocess.Popen([*serve, "--innodb-flush-log-at-trx-commit=2"], env=environment) as server:
            try:
                while not self.socket.exists():
                    assert server.poll() is None, log.read_text()
                    time.sleep(0.1)
                yield self
            finally:
                server.kill()

    def _put_certificate(self, name):
        for suffix in ("pem", "key"):
            shutil.copy(self.certificates / f"{name}.{suffix}", self.home / f"shown.{suffix}")
