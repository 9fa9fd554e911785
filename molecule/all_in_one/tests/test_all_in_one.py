import time

from support import Cloud, Load, Nova, checksum, observe, on_host, sql, write_random
from support.hosts import add_sudoer
from support.rollout import upgrade


def test_only_the_one_apis_restart_fails_requests():
    add_sudoer("deploy")
    cloud = Cloud()
    volume = cloud.create_volume()
    Nova(cloud).attach(volume)
    write_random(volume, 8)
    before = checksum(volume, 8)

    with Load(volume_users=2, backup_users=0) as load:
        result = upgrade("-e", "ansible_user=deploy", release="Epoxy", soak=0)
    print(f"{load.summary()}; the run took {result.report['seconds']} s")

    warnings = " ".join(check["message"] for check in result.report["checks"] if check["level"] == "warn")
    assert "There is one working API" in warnings
    assert "haproxy" not in warnings
    gaps = [
        (event["signalled"], event["ended"]) for event in result.report["timeline"] if event["service"] == "cinder-api"
    ]
    print(f"The API was away for {', '.join(f'{end - start:.1f}' for start, end in gaps)} s")
    for failure in load.failures:
        assert failure.detail.startswith("ConnectFailure"), failure
        assert any(start <= failure.moment <= end for start, end in gaps), (failure, gaps)

    # A request that was accepted is carried out, though its user may have lost sight of it.
    deadline = time.monotonic() + 30
    unsettled = "SELECT id, status FROM volumes WHERE NOT deleted AND status RLIKE '^(error|creating|deleting)'"
    while (left := sql(unsettled)) and time.monotonic() < deadline:
        time.sleep(1)
    assert not left
    assert (cloud.volume(volume)["status"], checksum(volume, 8)) == ("in-use", before)
    assert on_host("cinder1", "find /opt -user deploy") == ""
    observe.assert_settled(26, addon=True)
    assert upgrade("-e", "ansible_user=deploy", release=2025.1, expect="unchanged").changed == 0
