"""API latency with the add-on against stock: two extra API and volume services on one host, asked in turns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bench import labs, seed
from bench.results import Figure, timed
from lab import credentials, topology
from lab.shell import wait_for
from support import Cloud, Nova, on_host, sql

HOST = topology.CINDER[0]
LISTED = 1000
START = r"""set -e
mkdir -p /etc/cinder/{name}.d && cd /etc/cinder/{name}.d
{copy_drop_in}
cat > side.conf
sed s/:8776/:{port}/ ../uwsgi.ini > uwsgi.ini
config="--config-file /etc/cinder/cinder.conf --config-dir $PWD"
systemd-run --uid cinder --unit {name}-volume /opt/cinder/current/bin/cinder-volume $config
systemd-run --uid cinder --unit {name}-api uwsgi-core --ini $PWD/uwsgi.ini --virtualenv /opt/cinder/current \
    --pyargv "$config"
"""
CONFIG = """[DEFAULT]
host = {name}
cluster = {name}
[database]
connection = mysql+pymysql://{name}:{password}@infra/cinder
"""


@dataclass(frozen=True)
class Side:
    name: str
    cloud: Cloud
    nova: Nova
    volume: str


def measure(repeats: int) -> Iterator[Figure]:
    labs.with_addon()
    seed.add(1, LISTED, project=seed.own_project(Cloud()))
    seed.mark(LISTED, every=100)
    on_host(HOST.name, "/opt/cinder/current/bin/python -m cinder_backup_status migrate")
    pairs: dict[str, list[list[float]]] = {name: [] for name in REQUESTS}
    # Two processes of the same code differ in speed too, so each repeat starts new ones.
    for repeat in range(repeats):
        volumes = [Cloud().create_volume() for _ in range(2)]
        with _side(repeat, volumes[0], addon=True) as extended, _side(repeat, volumes[1], addon=False) as stock:
            for name, (request, turns) in REQUESTS.items():
                _pair(request, extended, stock)  # warms the caches
                pairs[name] += [_pair(request, extended, stock) for _ in range(turns)]
            if not repeat:
                queries = Figure(
                    "The listing's SQL", "queries", [_queries(extended)], [_queries(stock)], "stock", cost=1
                )
    for name, taken in pairs.items():
        ours, theirs = map(list, zip(*taken))
        yield Figure(name, "ms", ours, theirs, "stock", cost=1.03)
    yield queries
    seed.clear()


def _pair(request: Callable[[Side], float], extended: Side, stock: Side) -> list[float]:
    """Each side's mean milliseconds over both orders: a request is slower after the other side's than after its own."""
    first, second, third, fourth = (1000 * request(side) for side in (extended, stock, stock, extended))
    return [(first + fourth) / 2, (second + third) / 2]


def _show(side: Side) -> float:
    seconds, volume = timed(side.cloud.volume, side.volume)
    assert ("backup_status" in volume) == side.name.startswith("extended")
    return seconds


def _list(side: Side) -> float:
    seconds, answer = timed(side.cloud.call, "GET", "/volumes/detail")
    assert len(answer["volumes"]) == LISTED
    return seconds


def _attach(side: Side) -> float:
    seconds, attachment = timed(side.nova.attach, side.volume)
    side.nova.detach(attachment)
    return seconds


# Each request, and its pairs in one repeat.
REQUESTS = {"Show": (_show, 75), f"List-detail of {LISTED:,}": (_list, 4), "Attach and complete": (_attach, 15)}


def _queries(side: Side) -> int:
    """As the server counts them. The least of three leaves out the volume service's heartbeats."""

    def so_far() -> int:
        row = sql(f"SELECT select_commands AS n FROM information_schema.user_statistics WHERE user = '{side.name}'")
        return int(row[0]["n"] or 0)

    def once() -> int:
        before = so_far()
        _list(side)
        return so_far() - before

    return min(once() for _ in range(3))


@contextmanager
def _side(repeat: int, volume: str, *, addon: bool) -> Iterator[Side]:
    """An API and a volume service with a database account of their own. The volume is moved to that service."""
    name, port = f"{'extended' if addon else 'stock'}{repeat}", 8800 + 2 * repeat + addon
    password = credentials.password()
    sql(f"""SET GLOBAL userstat = 1; GRANT ALL ON cinder.* TO {name} IDENTIFIED BY '{password}';
        UPDATE volumes SET host = '{name}@lab#lab', cluster_name = host WHERE id = '{volume}'""")
    script = START.format(name=name, port=port, copy_drop_in="cp ../cinder.conf.d/* ." if addon else "")
    on_host(HOST.name, script, CONFIG.format(name=name, password=password))
    ready = f"journalctl -u {name}-volume | grep 'post RPC initialization completed'"
    wait_for(f"the {name} volume service", lambda: on_host(HOST.name, ready), timeout=60)
    cloud = Cloud(addon=addon, endpoint=f"http://{HOST.address}:{port}/v3")
    yield Side(name, cloud, Nova(cloud), volume)
    cloud.delete_volume(volume)
    on_host(HOST.name, f"systemctl kill -s KILL {name}-api {name}-volume")
    sql(f"UPDATE services SET deleted = TRUE WHERE host = '{name}@lab'")
