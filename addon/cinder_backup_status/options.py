"""The add-on's configuration options."""

from oslo_config import cfg

GENERAL = [
    cfg.BoolOpt(
        "old_clients_see_real_status",
        default=False,
        help="Show clients of the older API versions the real status, not backing-up, whenever attaching is allowed.",
    ),
    cfg.IntOpt(
        "backup_service_wait",
        default=60,
        min=0,
        help="Seconds for which the scheduler holds backups while every backup service that could take them is "
        "disabled or has not reported yet.",
    ),
]
BACKEND = [
    cfg.BoolOpt(
        "backup_from_temporary_copy",
        default=False,
        help="Back up available volumes from a temporary copy too, so that they can be attached and extended "
        "during the backup. The copy takes space on the backend.",
    ),
]

CONF = cfg.CONF
CONF.register_opts(GENERAL, "backup_status")
