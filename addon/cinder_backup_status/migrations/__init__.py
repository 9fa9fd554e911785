"""The add-on's own Alembic tree."""
