"""Every way in which the add-on is meant to differ from stock Cinder during a job. Any other difference is a fault."""

from typing import NamedTuple

# The add-on...
GOES_FURTHER = "accepts a call that stock refuses"
STOPS_SOONER = "refuses a call that stock accepts"
KEEPS_THE_JOB = "still shows the job where stock has lost it"
ENDS_OTHERWISE = "leaves the volume otherwise"
FAILS_THE_BACKUP = "ends the backup in error"

LOOSE = ("before the copy", "copy taken")
IN_USE = (*LOOSE, "before a cautious driver's copy")
READING = ("reading the volume", "reading a volume with a leftover attachment")


class Difference(NamedTuple):
    kind: str
    operations: tuple
    states: tuple
    why: str
    gates: tuple = ("open",)


INTENDED = (
    Difference(
        GOES_FURTHER,
        ("detach", "failed_detach", "legacy_detach", "csi_unpublish", "live_migrate", "shelve", "resize"),
        LOOSE,
        "This is what the add-on is for.",
    ),
    Difference(GOES_FURTHER, ("extend",), ("copy taken",), "So is this."),
    Difference(
        GOES_FURTHER,
        ("rebuild",),
        LOOSE,
        "The backup began after Nova had read the status. Nova has stopped the guest by its next call, which stock "
        "refuses. That call is also a resize's, so the add-on refuses the reimage instead, and ends as stock does.",
    ),
    Difference(
        STOPS_SOONER,
        ("rebuild",),
        IN_USE,
        "The backup began later still. Stock then reimages the volume under the backup, and leaves it reserved. The "
        "add-on keeps the data, and leaves the volume in use, so that the rebuild can be tried again.",
    ),
    Difference(
        STOPS_SOONER,
        ("force_delete", "delete_group"),
        (*READING, "restoring"),
        "Stock deletes the volume under the job, which then never ends.",
    ),
    Difference(
        KEEPS_THE_JOB,
        ("delete_server", "force_detach", "live_migrate", "shelve", "resize"),
        (*IN_USE, *READING, "restoring", "after a failed restore"),
        "On stock, deleting an attachment overwrites the status, and so frees the volume under the job.",
    ),
    Difference(
        ENDS_OTHERWISE,
        ("delete_server", "force_detach", "reset", "reset_to_detached"),
        (*IN_USE, *READING),
        "Stock ends by writing back the status that the backup began with, whatever has happened since.",
        ("open", "shut"),
    ),
    Difference(
        FAILS_THE_BACKUP,
        ("reset", "reset_to_detached"),
        (*IN_USE, *READING),
        "The volume was taken away from the backup. Stock calls the backup available, whatever it holds.",
        ("open", "shut"),
    ),
    Difference(
        FAILS_THE_BACKUP,
        ("force_detach", "delete_server", "force_delete", "delete_group"),
        READING,
        "With the gate shut these free the volume that is being read, as on stock. So the same holds.",
        ("shut",),
    ),
)
