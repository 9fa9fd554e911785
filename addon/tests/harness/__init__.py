"""A whole Cinder in one process, for the add-on's tests."""
