import pytest

from lab import network
from lab.shell import LabError
from lab.topology import BRIDGE, SUBNET


@pytest.mark.parametrize("destination", [SUBNET, SUBNET.supernet(4), SUBNET[7]])
def test_a_routed_subnet_is_refused(destination):
    with pytest.raises(LabError, match="LAB_SUBNET"):
        network.refuse_overlap([{"dst": str(destination), "dev": "vpn0"}])


def test_the_default_route_and_an_earlier_lab_are_no_obstacle():
    assert network.refuse_overlap([{"dst": "default", "dev": "eth0"}, {"dst": str(SUBNET), "dev": BRIDGE}]) is None
