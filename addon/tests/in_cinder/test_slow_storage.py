"""The thread that sends a backup service's heartbeat does none of its slow input and output."""

import io
import os
import threading
from unittest import mock

from harness.driver import path_of


def test_chunks_are_written_read_and_synced_on_other_threads(cloud):
    from cinder.backup.drivers import posix

    calls, fsync = [], os.fsync

    def note(name):
        calls.append((name, threading.current_thread() is threading.main_thread()))

    class Chunk(io.FileIO):
        def write(self, data):
            note("write")
            return super().write(data)

        def read(self, *size):
            note("read")
            return super().read(*size)

    volume, target = cloud.volume(), cloud.volume()
    with (
        mock.patch.object(posix, "open", Chunk, create=True),
        mock.patch("os.fsync", lambda descriptor: (note("fsync"), fsync(descriptor))),
        # Cinder 29 uses other threads only when it runs under eventlet, as cinder-backup does by default.
        mock.patch("cinder.utils.concurrency_mode_threading", return_value=False, create=True),
    ):
        cloud.try_restore(cloud.start_backup(volume), target)
        cloud.bus.run()
    assert path_of(target).read_bytes() == path_of(volume).read_bytes()
    # Cinder's own fsync comes last, when there is nothing left to write.
    assert (set(calls[:-2]), calls[-2:]) == ({("write", False), ("read", False)}, [("fsync", False), ("fsync", True)])
