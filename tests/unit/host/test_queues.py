"""Which queues are diverted, and where their requests may go."""

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._inside.diversion import Route, is_safe, routes


def rows(*hosts, cluster=None):
    return [{"host": host, "cluster": cluster} for host in hosts]


def test_while_a_service_stops_only_a_shared_queue_has_somewhere_to_go():
    own, peers = (
        rows("c1@fast", cluster="k@fast") + rows("c1@slow"),
        rows("c2@fast", cluster="k@fast") + rows("c2@slow"),
    )
    assert routes("volume", own, peers, stopped=False) == {
        "cinder-volume.c1@fast.c1": Route(),
        "cinder-volume.c1@slow.c1": Route(),
        "cinder-volume.k@fast.k": Route(("cinder-volume.c2@fast.c2",)),
    }
    assert routes("scheduler", rows("c1"), rows("c1", "c2"), stopped=False) == {
        "cinder-scheduler.c1": Route(),
        "cinder-scheduler": Route(("cinder-scheduler.c2",)),
    }


@pytest.mark.parametrize(
    ("kind", "host", "expected"),
    [
        ("scheduler", "c1", {"cinder-scheduler": Route(("cinder-scheduler.c2",), ("cinder-scheduler.c1",))}),
        ("volume", "c1@b", {"cinder-volume.c1@b.c1": Route((), ("cinder-volume.c1@b",))}),
        ("backup", "c1", {"cinder-backup.c1": Route()}),
    ],
)
def test_while_it_starts_what_is_safe_may_go_to_its_name(kind, host, expected):
    assert routes(kind, rows(host), rows("c2"), stopped=True) == expected


def test_what_a_start_cannot_harm():
    assert [is_safe("scheduler", {"method": method}) for method in ("create_volume", "create_backup")] == [True, False]
    assert [is_safe("volume", request) for request in ({"_msg_id": "1"}, {})] == [True, False]
