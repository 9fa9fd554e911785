"""A small, real OpenStack cloud on one Linux machine. See docs/lab.md."""
