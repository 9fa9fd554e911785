"""A dedicated backup_status field for stock Cinder. Start reading at rules.py, then hooks.py."""

__version__ = "1.0.0"


class Error(Exception):
    """Something that the operator can put right. The message names the cause and the remedy."""
