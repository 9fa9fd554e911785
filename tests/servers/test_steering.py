"""A trial's messages reach the chosen process, and users' go where they would have gone."""

import pytest
from rabbitmq import until

TAG = "req-of-the-trial"
CLUSTER = ("cinder-volume.k@b", "k")


def errand(scheduler="c1", volume="c1@b", backup=None):
    return {"backend": "k@b", "scheduler": {"row": scheduler}, "volume": {"row": volume}, "backup": backup}


def versioned(**data):
    return {"versioned_object.name": "Thing", "versioned_object.data": data}


def send(fleet, helper, address, method="work", tag=TAG, **arguments):
    """Wait until it has been steered."""
    earlier = len(helper.steered(tag))
    fleet.client(*address).cast({"global_request_id": tag}, method, **arguments)
    until(lambda: len(helper.steered(tag)) > earlier)


@pytest.mark.parametrize(
    ("kind", "hosts", "address"),
    [("scheduler", ("c1", "c2"), ("cinder-scheduler",)), ("volume", ("c1@b", "c2@b"), CLUSTER)],
)
def test_each_errand_goes_to_its_own_process_and_users_work_to_all(helper, fleet, kind, hosts, address):
    first, second = (fleet.start(kind, host, "k@b" if kind == "volume" else None) for host in hosts)
    helper.steer({TAG: errand(), "req-other": errand("c2", "c2@b")})
    for number in range(4):
        send(fleet, helper, address, number=-number - 1)
    send(fleet, helper, address, tag="req-other", number=-9)
    until(lambda: len(first.done + second.done) == 5)
    assert (sorted(first.done), second.done) == ([-4, -3, -2, -1], [-9])
    assert helper.steered(TAG) == [f"{kind}.work"] * 4

    # None is held until the steering ends, lost or doubled.
    fleet.send(range(40), *address)
    until(lambda: len(first.done + second.done) == 45)
    assert sorted(number for number in first.done + second.done if number >= 0) == list(range(40))
    assert max(first.done) >= 0 and max(second.done) >= 0
    assert fleet.client(*address).call({}, "work", number=77) == 77


def test_a_volume_is_given_its_backend_and_a_restore_its_service(helper, fleet):
    scheduler, chosen, peer = fleet.start("scheduler", "c1"), fleet.start("backup", "c1"), fleet.start("backup", "c2")
    helper.steer({TAG: errand(backup={"row": "c1", "peers": ["c2", "never-started"]})})
    send(fleet, helper, ("cinder-scheduler",), "create_volume", request_spec=versioned())
    # The description alone marks it too, for an API that drops the request id.
    fleet.client("cinder-backup", "c2").cast({}, "restore_backup", backup=versioned(host="c2", description=TAG))
    until(lambda: scheduler.done and chosen.done)
    assert scheduler.done[0]["versioned_object.data"] == {"resource_backend": "k@b"}
    assert chosen.done == [{**versioned(host="c1", description=TAG), "versioned_object.changes": ["host"]}]
    assert not peer.done


def test_a_users_message_that_nobody_takes_is_left_in_its_queue(helper, fleet):
    fleet.start("scheduler", "c1")
    down = fleet.start("backup", "c2")
    down.stop()
    for server in down.servers:
        server.wait()
    helper.steer({TAG: errand(backup={"row": "c1", "peers": ["c2"]})})
    fleet.send([1], "cinder-backup", "c2")
    with helper._bus._own_connection() as connection:
        until(lambda: connection.channel().queue_declare("cinder-backup.c2", passive=True)[1:] == (1, 0))
    again = fleet.start("backup", "c2")
    until(lambda: again.done == [1])


def test_the_steering_ends_with_its_task(helper, fleet):
    scheduler = fleet.start("scheduler", "c2")
    helper.steer({TAG: errand()})
    helper.let_go()
    with helper._bus._own_connection() as connection:
        until(lambda: connection.channel().queue_declare("cinder-scheduler", passive=True).consumer_count == 1)
    fleet.client("cinder-scheduler").cast({"global_request_id": TAG}, "work", number=1)
    until(lambda: scheduler.done == [1])
