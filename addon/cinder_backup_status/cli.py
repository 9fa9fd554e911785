"""cinder-backup-status: one JSON object on stdout; exit 0 when done, 1 to be run again, 2 on an error."""

from __future__ import annotations

import argparse
import contextlib
import json
import logging
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from cinder_backup_status import Error
from cinder_backup_status.fit import untested

LOG = logging.getLogger(__name__)

MAX_SECONDS = 3600


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Error(f"{message}. See `{self.prog} --help`.")


class InOrder(argparse.Action):
    """oslo.config lets the later source win, so files and directories keep their order."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        namespace.config = [*namespace.config, f"{self.option_strings[0]}={values}"]


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def seconds(text: str) -> float:
    if not 0 <= float(text) <= MAX_SECONDS:
        raise argparse.ArgumentTypeError(f"must be between 0 and {MAX_SECONDS}")
    return float(text)


def parser() -> Parser:
    top = Parser(prog="cinder-backup-status", description=__doc__)
    for option, metavar in (("--config-file", "FILE"), ("--config-dir", "DIR")):
        top.add_argument(option, action=InOrder, dest="config", default=[], metavar=metavar, help="as for Cinder")
    commands = top.add_subparsers(dest="command", required=True)
    commands.add_parser("fit", help="check that the add-on fits this Cinder; needs no database")
    commands.add_parser("status", help="show the schema, the gate and what is left to do")
    db = commands.add_parser("db", help="add or remove the schema")
    db.add_argument("verb", choices=("sync", "drop"))
    db.add_argument(
        "--services-are-stock", action="store_true", help="for drop: your word that no API or service has the add-on"
    )
    commands.add_parser("gate", help="allow or stop split rows").add_argument("verb", choices=("open", "shut"))
    for name, text in (("migrate", "split rows that have the old form"), ("fold", "return rows to the old form")):
        walk = commands.add_parser(name, help=text)
        walk.add_argument("--max-count", "--max_count", type=count, metavar="N", help="stop after N rows")
        walk.add_argument("--max-seconds", type=seconds, metavar="SECONDS", help="begin no batch after this time")
        walk.add_argument("--pause", type=seconds, default=0.0, metavar="SECONDS", help="wait between batches")
    return top


def fit() -> tuple[dict[str, Any], int]:
    try:
        from cinder_backup_status import hooks
    except ImportError as error:
        problems = [f"Cinder cannot be imported ({error}). Run this with the Python that runs Cinder."]
    else:
        problems = hooks.problems(hooks.HOOKS)
    changes = [] if problems else untested()
    return {"fits": not problems, "problems": problems, "untested": changes}, 2 if problems else 0


def on_database(config: list[str], command: str, verb: str | None = None, **options: Any) -> tuple[dict[str, Any], int]:
    import sqlalchemy as sa
    from oslo_config import cfg

    from cinder_backup_status.commands import Commands

    conf = cfg.ConfigOpts()
    conf.register_opt(cfg.IntOpt("service_down_time", default=60))
    conf.register_opts([cfg.StrOpt("connection", secret=True), cfg.StrOpt("connection_parameters")], "database")
    try:
        conf(config, project="cinder")
        address, parameters = conf.database.connection, conf.database.connection_parameters
    except cfg.ConfigFileParseError as error:
        # Its text quotes the line, which may hold a password.
        raise Error(f"{error.config_file} is not a valid configuration file. Correct its syntax.") from None
    except cfg.Error as error:
        raise Error(f"{error}. Check --config-file and --config-dir, and run this as Cinder's user.") from None
    if not address:
        raise Error("[database] connection is not set. Name Cinder's configuration with --config-file.")
    try:
        engine = sa.create_engine(sa.make_url(address).update_query_string(parameters or ""))
    except (sa.exc.ArgumentError, ValueError):
        raise Error("[database] connection is not a database URL. Correct it in Cinder's configuration.") from None
    if engine.name not in ("mysql", "mariadb", "sqlite"):
        raise Error(f"The add-on needs MariaDB or MySQL, and [database] connection names {engine.name}.")
    try:
        commands = Commands(engine, conf.service_down_time)
        return getattr(commands, f"{command}_{verb}" if verb else command)(**options)
    except sa.exc.DBAPIError as error:
        raise Error(f"The database answered {error.orig}. Check the server and [database] connection.") from None
    finally:
        engine.dispose()


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="%(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)
    try:
        arguments = parser().parse_args(argv)
        with contextlib.redirect_stdout(sys.stderr):
            answer, code = fit() if arguments.command == "fit" else on_database(**vars(arguments))
    except Error as error:
        answer, code = {"error": str(error)}, 2
    except ImportError as error:
        answer, code = {"error": f"{error}. Run this with the Python that runs Cinder."}, 2
    except Exception as error:  # Python would exit 1, which here means "run again"
        LOG.exception("Unexpected failure")
        answer, code = {"error": f"{type(error).__name__}: {error}. The traceback is on standard error."}, 2
    print(json.dumps(answer))
    return code
