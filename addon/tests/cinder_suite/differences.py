"""Cinder's tests that pass on stock and fail with the add-on, by name, and why."""

EXPLAINED = {
    "test_dispatch": "dispatches with None for the request, and the add-on reads the request there",
}
