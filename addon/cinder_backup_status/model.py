"""Cinder's database layer, and what the add-on adds to its Volume model."""

from __future__ import annotations

import functools
import importlib
import importlib.util
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from cinder_backup_status import rules, tables, views

# Backwards compatibility: Cinder 25 to 28 keep these in db.sqlalchemy, and 29 in db; goes with support for 28.
PACKAGE = "cinder.db.sqlalchemy" if importlib.util.find_spec("cinder.db.sqlalchemy") else "cinder.db"

# Attributes of the model. Administrators can filter by any, so none has a name that the API uses.
BACKUP_STATUS = "_addon_backup_status"
CLAIM = "_addon_claim"
SHOWN_BACKUP_STATUS = "_addon_shown_backup_status"
REAL_STATUS = "_addon_real_status"
OLD_CLIENT_STATUS = "_addon_old_client_status"


def stock_status_key(purpose: str | None) -> str:
    return f"_addon_status_for_{purpose or 'others'}"


def engine() -> sa.Engine:
    return importlib.import_module(f"{PACKAGE}.api").get_engine()


def transaction(context: Any) -> Any:
    """A transaction that Cinder's own database functions join."""
    return importlib.import_module(f"{PACKAGE}.api").main_context_manager.writer.using(context)


def row_of(db_volume: Any) -> rules.Row:
    added = {field: db_volume.get(f"_addon_{field}") for field in tables.ADDED}
    return rules.Row(db_volume.get("status"), db_volume.get("previous_status"), **added)


def with_attachments(row: rules.Row, volume: Any) -> rules.Row:
    """Looks at the attachments, which may cost a query, only if the real status depends on them."""
    if row.status not in rules.BACKUP_STATUSES:
        return row
    return row._replace(settled=rules.settled_status(each.attach_status for each in volume.volume_attachment))


class Derived:
    """A model attribute that Cinder can compare, filter, sort and page by like a column, and that is never loaded."""

    def __init__(self, expression: Any, view: Callable[[rules.Row], str | None]) -> None:
        self.expression = sa.type_coerce(expression, sa.String())
        self.expression.property = self.expression.default = None  # type: ignore[attr-defined]
        self.view = view

    def __get__(self, db_volume: Any, owner: type | None = None) -> Any:
        if db_volume is None:
            return self.expression
        return self.view(with_attachments(row_of(db_volume), db_volume))


def additions(table: sa.Table) -> Any:
    """Yields the model's new attributes. The columns come first, since the others refer to them."""
    for field, (name, kind) in tables.ADDED.items():
        yield f"_addon_{field}", sa.Column(name, kind)
    yield CLAIM, Derived(views.claim(table), lambda row: row.claim)
    yield SHOWN_BACKUP_STATUS, Derived(views.backup_status(table), rules.backup_status)
    yield REAL_STATUS, Derived(views.real_status(table), rules.real_status)
    yield OLD_CLIENT_STATUS, Derived(views.old_client_status(table), rules.old_client_status)
    for purpose in rules.ALLOWED_BY:
        view = functools.partial(rules.stock_status, purpose=purpose)
        yield stock_status_key(purpose), Derived(views.stock_status(table, purpose), view)
