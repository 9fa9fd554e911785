"""Writes or checksums a volume. Piped to the Python of `infra`, where the storage can be reached."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MEGABYTE = 2**20


class FileImage:
    """A file behind the methods of an RBD image."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def size(self) -> int:
        return os.fstat(self.descriptor).st_size

    def read(self, offset: int, length: int) -> bytes:
        return os.pread(self.descriptor, length, offset)

    def write(self, data: bytes, offset: int) -> int:
        return os.pwrite(self.descriptor, data, offset)


@contextmanager
def opened(storage: str, name: str) -> Iterator[Any]:
    if storage == "file":
        with Path("/srv/shared/volumes", name).open("r+b") as file:
            yield FileImage(file.fileno())
    else:
        import rados
        import rbd

        with (
            rados.Rados(conffile="/etc/ceph/ceph.conf", rados_id="cinder") as cluster,
            cluster.open_ioctx("volumes") as pool,
            rbd.Image(pool, name) as image,
        ):
            yield image


def main(action: str, storage: str, name: str, offset: str, megabytes: str) -> None:
    with opened(storage, name) as image:
        start = int(offset) * MEGABYTE
        positions = range(start, start + (int(megabytes) * MEGABYTE or image.size()), MEGABYTE)
        if positions.stop > image.size():
            sys.exit(f"{name} has only {image.size() // MEGABYTE} MB.")
        if action == "write":
            for position in positions:
                image.write(os.urandom(MEGABYTE), position)
        else:
            digest = hashlib.sha256()
            for position in positions:
                digest.update(image.read(position, MEGABYTE))
            print(digest.hexdigest())


if __name__ == "__main__":
    main(*sys.argv[1:])
