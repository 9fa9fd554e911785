"""Add volumes.tier."""

import sqlalchemy as sa
from alembic import op

revision = "30a1ab000001"
down_revision = "9c74c1c6971f"


def upgrade() -> None:
    op.add_column("volumes", sa.Column("tier", sa.String(32)))
