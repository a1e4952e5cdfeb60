"""New files that only their owner can read, for whatever holds faces, names or secrets."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def new_private_file(path: Path) -> Iterator[BinaryIO]:
    """It never replaces a file, and leaves none behind if the block fails."""
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    try:
        with file:
            yield file
    except BaseException:
        path.unlink()
        raise
