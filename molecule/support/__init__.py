"""What the scenarios and the demo use to drive the lab."""

from support.cloud import ApiError, Cloud, JobFailed
from support.hosts import ansible_playbook, checksum, lab, on_host, sql, write_random
from support.load import Load
from support.nova import Nova

__all__ = [
    "ApiError",
    "Cloud",
    "JobFailed",
    "Load",
    "Nova",
    "ansible_playbook",
    "checksum",
    "lab",
    "on_host",
    "sql",
    "write_random",
]
