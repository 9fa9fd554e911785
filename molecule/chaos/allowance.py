"""What a fault costs users on a cloud with no rollout. Any other failure is held against the run."""

from __future__ import annotations

from dataclasses import dataclass

from chaos.seeds import Fault
from support.tally import Failure

CUTS: tuple[Fault, ...] = ("cut_restarting_host", "cut_stand_in")
# These can end a job for good. After a restart of HAProxy only the user has lost sight of it.
LOSE_JOBS: tuple[Fault, ...] = (*CUTS, "restart_mariadb", "restart_rabbitmq")
FAIL_REQUESTS: tuple[Fault, ...] = (*LOSE_JOBS, "restart_haproxy")
# A read may take this many times what the burst alone makes it take, since the roll shares the lab's cores.
SLOWER_READS = 2


@dataclass
class Outage:
    """When a fault struck, when HAProxy stopped sending to a host that was cut, and when all that it hit was back."""

    began: float
    unrouted: float = 0
    back: float = 0


def excuses(fault: Fault, outage: Outage, failure: Failure) -> bool:
    """Only what was in flight at the fault, or was begun before the thing that it needs was back."""
    is_read = failure.kind == "GET"
    if fault not in FAIL_REQUESTS or (is_read and fault == "restart_rabbitmq"):
        return False
    until = outage.unrouted if is_read and fault in CUTS else outage.back
    return outage.began <= failure.moment and failure.began <= until
