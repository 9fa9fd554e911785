"""Cinder's tests that pass on stock and fail with the add-on, by name, and why."""

EXPLAINED = {}
