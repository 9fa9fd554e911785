"""Keeps a backup service's heartbeat going while its storage is slow.

The service has one thread for all its jobs and its heartbeat. Cinder moves most blocking calls off it, but not these.
"""

from __future__ import annotations

import contextlib
import io
import os
import pkgutil
from typing import Any

from cinder import utils

from cinder_backup_status.volumes import Stock

# Backwards compatibility: Cinder 25 to 28 use eventlet's proxy directly, and 29 its own; goes with support for 28.
off_thread = getattr(utils, "tpool_wrap", None) or pkgutil.resolve_name("eventlet.tpool:Proxy")


def file_operation(stock: Stock, self: Any, *args: Any, **kwargs: Any) -> Any:
    """Cinder wraps a chunk's file too, but `with` unwraps it again. A file from here stays wrapped."""
    return off_thread(stock, (io.IOBase,))(self, *args, **kwargs)


class _SyncedOnFlush:
    """Leaves nothing to do for the fsync that Cinder calls after each flush."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def flush(self) -> None:
        self._file.flush()
        descriptor = None
        with contextlib.suppress(OSError):  # an RBD image has none
            descriptor = self._file.fileno()
        if descriptor is not None:
            off_thread(os.fsync)(descriptor)


def restore_chunks(
    stock: Stock, self: Any, backup: Any, volume_id: str, metadata: Any, volume_file: Any, *args: Any, **kwargs: Any
) -> Any:
    return stock(self, backup, volume_id, metadata, _SyncedOnFlush(volume_file), *args, **kwargs)
