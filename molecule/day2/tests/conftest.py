import pytest

from day2.tools import wait_until
from day2.wreck import Wreck
from support import Cloud
from support.rollout import upgrade


@pytest.fixture(scope="session", params=["stock", "addon"], autouse=True)
def addon(request):
    """Every test runs on stock Cinder, and again once the add-on has been rolled out."""
    wanted = request.param == "addon"
    if wanted:
        upgrade(release=25)  # The add-on alone.
    version = Cloud(addon=True).request("GET", "/volumes?limit=1").headers["OpenStack-API-Version"]
    assert ("backup-status" in version) == wanted, "Start from `make lab-reset`."
    return wanted


@pytest.fixture(scope="session")
def cloud(addon):
    return Cloud(addon=addon)


@pytest.fixture(scope="session")
def member(addon):
    return Cloud("lab-member", addon=addon)


@pytest.fixture(scope="session")
def killed_services(cloud):
    wreck = Wreck(cloud)
    try:
        wreck.kill_services_at_work()
        yield wreck
    finally:
        wreck.bring_the_host_back()


@pytest.fixture(scope="session", autouse=True)
def kill_early(request, addon):
    """A killed service reads up for a minute. The other tests run meanwhile."""
    if any("killed_services" in item.fixturenames for item in request.session.items):
        request.getfixturevalue("killed_services")


@pytest.fixture
def new_volume(cloud):
    """Makes volumes that are gone after the test, so that their names are free again."""
    made = []

    def make(name=None, owner=cloud):
        made.append(owner.create_volume(name=name))
        return made[-1]

    yield make
    for volume_id in made:
        cloud.volume_action(volume_id, "os-reset_status", status="available", attach_status="detached")
        if cloud.volume(volume_id).get("backup_status"):
            cloud.volume_action(volume_id, "os-unset_backup_status")
        cloud.call("DELETE", f"/volumes/{volume_id}")
    wait_until(lambda: all(cloud.request("GET", f"/volumes/{one}").status_code == 404 for one in made), "they are gone")


@pytest.fixture(scope="session")
def backup_status(cloud, addon):
    """Reads a volume's backup status without the modules."""

    def read(volume_id):
        volume = cloud.volume(volume_id)
        if addon:
            return volume["backup_status"]
        return volume["status"] if "backing" in volume["status"] or "restoring" in volume["status"] else None

    return read
