"""Revisions are numbered, and only ever add, so that an older build runs on a newer schema."""
