"""GET /os-backup-status: every project's volumes in a few fields, without the objects that make a listing slow."""

from __future__ import annotations

from typing import Any

from cinder import exception
from cinder.api import common
from cinder.api.openstack import wsgi
from cinder.api.v3.views.volumes import ViewBuilder
from cinder.policies import volumes as policies

from cinder_backup_status import api, model, rules, store, views
from cinder_backup_status.tables import volumes

PARAMETERS = ("backup_status", "project_id", "marker", "limit")
# As in Cinder's own listing: a field, its column, and the policy that shows it.
GUARDED = (
    ("os-vol-tenant-attr:tenant_id", "project_id", policies.TENANT_ATTRIBUTE_POLICY),
    ("os-vol-host-attr:host", "host", policies.HOST_ATTRIBUTE_POLICY),
)
SELECT = store.SELECT_ROWS.add_columns(
    *(volumes.c[name] for name in ("display_name", "project_id", "use_quota", "created_at", "updated_at"))
).order_by(volumes.c.id)


class Overview(wsgi.Controller):
    _view_builder_class = ViewBuilder

    def index(self, req: Any) -> dict[str, Any]:
        api.require_token(req, "This listing")
        context = req.environ["cinder.context"]
        context.authorize(policies.GET_ALL_POLICY)
        if not context.is_admin:
            raise exception.AdminRequired()
        if not set(req.GET) <= set(PARAMETERS):
            raise exception.InvalidInput(reason=f"This listing takes no parameters but {', '.join(PARAMETERS)}.")
        marker, limit, _offset = common.get_pagination_params(dict(req.GET))

        query = SELECT.where(volumes.c.id > (marker or "")).limit(limit + 1)
        if wanted := api.wanted(req):
            query = query.where(views.backup_status(volumes).in_(wanted))
        if "project_id" in req.GET:
            query = query.where(volumes.c.project_id == req.GET["project_id"])
        with model.engine().connect() as connection:
            records = connection.execute(query).all()

        guarded = {field: column for field, column, policy in GUARDED if context.authorize(policy, fatal=False)}
        return {"volumes": [self._shown(record, guarded) for record in records[:limit]], "more": len(records) > limit}

    def _shown(self, record: store.Record, guarded: dict[str, str]) -> dict[str, Any]:
        row = store.as_row(record)
        fields = {
            "id": record.id,
            "name": record.display_name,
            "status": self._view_builder._get_volume_status({"status": rules.real_status(row)}),
            "size": row.size or 0,
            "consumes_quota": record.use_quota,
            "created_at": record.created_at,
            "updated_at": record.updated_at,
            **{field: getattr(record, column) for field, column in guarded.items()},
        }
        api.show_backup_status(fields, row)
        return fields
