"""Numbers that are worked out from the snapshots, kept so that start-up need not do it again.

They live in the gallery file. A snapshot's code is erased with it, and the whole fit with any
snapshot. Any entry may be missing, stale or damaged: its checksum covers the recipe as well as
the bytes, and the caller rebuilds. On a full or read-only disk, nothing is kept.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from enroll.database import Database
from enroll.schema import GalleryError

_PAGE_ROWS = 1024  # short reads, so that writers are not kept waiting


def cached_codes(
    store: Database, recipe: int, snapshot_ids: Sequence[int]
) -> Iterator[tuple[int, bytes]]:
    """(snapshot id, code) for those of the snapshots that have a sound entry from `recipe`."""
    for start in range(0, len(snapshot_ids), _PAGE_ROWS):
        with store.reading() as database:
            rows = database.execute(
                "SELECT snapshot, checksum, CAST(code AS BLOB) FROM cache "
                "WHERE snapshot IN (SELECT value FROM json_each(?))",
                (json.dumps(snapshot_ids[start : start + _PAGE_ROWS]),),
            ).fetchall()
        yield from ((id_, code) for id_, sum_, code in rows if zlib.crc32(code, recipe) == sum_)


def store_codes(store: Database, recipe: int, codes: Mapping[int, bytes]) -> None:
    with suppress(GalleryError), store.writing() as database:
        database.executemany(
            "REPLACE INTO cache SELECT id, ?, ? FROM snapshots WHERE id = ?",
            [(zlib.crc32(code, recipe), code, snapshot) for snapshot, code in codes.items()],
        )


def cached_fit(store: Database, recipes: Mapping[int, int]) -> Iterator[tuple[int, bytes]]:
    """(key, entry) for each sound entry that was made from its key's recipe."""
    with store.reading() as database:
        for key, checksum, entry in database.execute(
            "SELECT key, checksum, CAST(entry AS BLOB) FROM fit"
        ):
            if key in recipes and zlib.crc32(entry, recipes[key]) == checksum:
                yield key, entry


def store_fit(
    store: Database, revision: str | None, entries: Iterable[tuple[int, int, bytes]]
) -> None:
    """Each is (key, recipe, entry). A fit of an earlier revision may hold someone who has been
    forgotten since, so it is not stored.
    """
    with suppress(GalleryError), store.writing() as database:
        query = "SELECT 1 FROM settings WHERE key = 'revision' AND value = ?"
        if database.execute(query, (revision,)).fetchone():
            database.execute("DELETE FROM fit")
            database.executemany(
                "INSERT INTO fit VALUES (?, ?, ?)",
                ((key, zlib.crc32(entry, recipe), entry) for key, recipe, entry in entries),
            )
