"""openstack volume backup status list, show, set and unset."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from typing import Any

from openstack.exceptions import SDKException
from osc_lib.command import command
from osc_lib.exceptions import CommandError

from .client import Client

BACKUP_STATUSES = ("backing-up", "error_backing-up", "restoring-backup", "error_restoring")
NONE = "none"
COLUMNS = {
    "id": "ID",
    "name": "Name",
    "status": "Status",
    "backup_status": "Backup Status",
    "backup_status_since": "Since",
    "backup_status_owner": "Backup",
}


def _client(running: command.Command) -> Client:
    manager: Any = running.app.client_manager
    return manager.backup_status


def _refuse_if_risky(volume: dict[str, Any]) -> None:
    current, owner = volume["backup_status"], volume["backup_status_owner"]
    if volume.get("consumes_quota") is False:
        raise CommandError("It is one of Cinder's temporary volumes. Leave it, or add --force.")
    # The owner's status proves nothing: a backup that was reset or force-deleted can go on copying.
    if current in ("backing-up", "restoring-backup"):
        job = f"the job of backup {owner}" if owner else "its job"
        raise CommandError(f"It is {current}, and {job} may still be running. Wait, or add --force if that is gone.")
    if current == "error_restoring":
        raise CommandError(
            "A restore to it failed, so its data may be partial. "
            "Delete it and restore the backup to a new volume, or add --force."
        )


class ListBackupStatus(command.Lister):
    """List volumes with their backup status"""

    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        parser.add_argument("--all-projects", action="store_true", help="Include all projects (admin only)")
        parser.add_argument(
            "--backup-status",
            action="append",
            choices=[*BACKUP_STATUSES, NONE],
            help="Only volumes with this backup status (repeat the option for several)",
        )
        return parser

    def take_action(self, parsed_args: Namespace) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
        wanted = ",".join(parsed_args.backup_status or ()) or None
        volumes = _client(self).volumes(wanted, all_projects=parsed_args.all_projects)
        return list(COLUMNS.values()), [[volume[key] for key in COLUMNS] for volume in volumes]


class ShowBackupStatus(command.ShowOne):
    """Show a volume's backup status"""

    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        parser.add_argument("volume", metavar="<volume>", help="Volume to show (name or ID)")
        return parser

    def take_action(self, parsed_args: Namespace) -> tuple[Sequence[str], Iterable[Any]]:
        volume = _client(self).volume(parsed_args.volume)
        return list(COLUMNS), [volume[key] for key in COLUMNS]


class _ChangeBackupStatus(command.Command):
    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        self.add_goal(parser)
        parser.add_argument("volumes", metavar="<volume>", nargs="+", help="Volumes to change (name or ID)")
        parser.add_argument("--expected", choices=[*BACKUP_STATUSES, NONE], help="Only if this is the value now")
        parser.add_argument(
            "--force", action="store_true", help="Even if a job may be at work on it, or its data may be partial"
        )
        return parser

    def add_goal(self, parser: ArgumentParser) -> None:
        raise NotImplementedError

    def take_action(self, parsed_args: Namespace) -> None:
        failures = []
        for reference in parsed_args.volumes:
            try:
                self._change(reference, parsed_args)
            except (CommandError, SDKException) as error:
                failures.append(f"{reference}: {error}")
        if failures:
            raise CommandError("\n".join([f"{len(failures)} of {len(parsed_args.volumes)} volumes failed.", *failures]))

    def _change(self, reference: str, arguments: Namespace) -> None:
        client = _client(self)
        volume = client.volume(reference)
        current = volume["backup_status"]
        if current == arguments.backup_status:
            return
        if arguments.expected not in (None, current or NONE):
            raise CommandError(f"Its backup status is {current or NONE}, not the expected {arguments.expected}.")
        if not arguments.force:
            _refuse_if_risky(volume)
        if arguments.backup_status:
            client.act(volume["id"], "os-set_backup_status", backup_status=arguments.backup_status, expected=current)
        else:
            client.act(volume["id"], "os-unset_backup_status", expected=current)


class SetBackupStatus(_ChangeBackupStatus):
    """Set the backup status of volumes (admin only)"""

    def add_goal(self, parser: ArgumentParser) -> None:
        parser.add_argument("--backup-status", required=True, choices=BACKUP_STATUSES, help="The value to set")


class UnsetBackupStatus(_ChangeBackupStatus):
    """Clear the backup status of volumes (admin only)"""

    def add_goal(self, parser: ArgumentParser) -> None:
        parser.set_defaults(backup_status=None)
