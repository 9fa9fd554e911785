"""A throw-away MariaDB on a unix socket."""

import contextlib
import getpass
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pymysql


@contextlib.contextmanager
def mariadb():
    """Yields the URL of an empty database."""
    environment = {**os.environ, "PATH": f"{os.environ['PATH']}:/usr/sbin"}
    with tempfile.TemporaryDirectory(prefix="mariadb-") as home:
        socket, log = Path(home, "socket"), Path(home, "log")
        common = ["--no-defaults", f"--datadir={home}/data", f"--user={getpass.getuser()}"]
        install = ["mariadb-install-db", *common, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL, env=environment)
        serve = ["mariadbd", *common, f"--socket={socket}", f"--log-error={log}", "--skip-networking"]
        with subprocess.Popen([*serve, "--innodb-flush-log-at-trx-commit=2"], env=environment) as server:
            try:
                while not socket.exists():
                    assert server.poll() is None, log.read_text()
                    time.sleep(0.1)
                with pymysql.connect(unix_socket=str(socket), user="root") as connection:
                    connection.cursor().execute("CREATE DATABASE cinder CHARACTER SET utf8")
                yield f"mysql+pymysql://root@localhost/cinder?unix_socket={socket}"
            finally:
                server.kill()
