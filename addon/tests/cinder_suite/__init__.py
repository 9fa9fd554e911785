"""Cinder's own tests, as shipped in its wheel, on stock and with the add-on loaded."""
