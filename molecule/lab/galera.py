"""Forming the three database hosts into a Galera cluster."""

from lab import credentials, haproxy, hosts
from lab.shell import wait_for
from lab.topology import GALERA, INFRA


def form() -> None:
    first = GALERA[0]
    hosts.ssh(first, "galera_new_cluster")
    accounts = f"""
        CREATE USER haproxy@'{INFRA.address}';
        GRANT ALL ON *.* TO root@'{INFRA.address}' IDENTIFIED BY '{credentials.password()}' WITH GRANT OPTION;
    """
    hosts.ssh(first, "mariadb", stdin=accounts)
    for node in GALERA:
        hosts.ssh(node, "systemctl", "enable", "--now", "mariadb")
    wait_for("the Galera nodes in HAProxy", lambda: haproxy.healthy("galera") == {node.name for node in GALERA})
