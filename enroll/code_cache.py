"""Each snapshot's numbers, kept so that start-up need not work them out again.

They live in the gallery file, so they are erased with their snapshot. Any of them may be missing,
stale or damaged: the checksum covers the recipe as well as the bytes, and the caller rebuilds.
"""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress

from enroll.database import Database
from enroll.schema import GalleryError

_PAGE_ROWS = 4096  # short reads, so that writers are not kept waiting


def cached_codes(store: Database, recipe: int) -> Iterator[tuple[int, bytes]]:
    """(snapshot id, code) for every sound entry that `recipe` made."""
    after = 0
    while True:
        with store.reading() as database:
            rows = database.execute(
                "SELECT snapshot, checksum, CAST(code AS BLOB) FROM cache WHERE snapshot > ? "
                "ORDER BY snapshot LIMIT ?",
                (after, _PAGE_ROWS),
            ).fetchall()
        if not rows:
            return
        for snapshot, checksum, code in rows:
            if zlib.crc32(code, recipe) == checksum:
                yield snapshot, code
        after = rows[-1][0]


def store_codes(store: Database, recipe: int, codes: Mapping[int, bytes]) -> None:
    """A gallery that cannot be written, on a full or read-only disk, is simply left uncached."""
    with suppress(GalleryError), store.writing() as database:
        database.executemany(
            "REPLACE INTO cache SELECT id, ?, ? FROM snapshots WHERE id = ?",
            [(zlib.crc32(code, recipe), code, snapshot) for snapshot, code in codes.items()],
        )
