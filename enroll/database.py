"""Transactions on the gallery file.

Each one has its own short connection, so any thread or process may use the file at any time. The
rollback journal, unlike a write-ahead log, leaves no second file that could hold a forgotten face.
"""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cascades.errors import LiveRecogError
from enroll.schema import FORMAT_VERSION, GalleryError, damaged, migrate, stored_version

CURRENT = "(expires IS NULL OR expires > (julianday('now') - 2440587.5) * 86400)"
"""In SQL, a person whose time is not up. The rest count as gone, even if a full disk keeps them."""

_BUSY_TIMEOUT_S = 30.0
# Checking takes about a second a gigabyte. In a larger file, pictures are checked as they are read.
_CHECKED_WHOLE_BYTES = 50_000_000
_SMALL_TABLES = (
    "SELECT name FROM sqlite_master "
    "WHERE name IN ('people', 'rejections', 'set_aside', 'settings', 'visits')"
)


def sqlite_uri(file_uri: str) -> str:
    """SQLite refuses file://server/share, and takes the server as the start of the path."""
    return file_uri if file_uri.startswith("file:///") else file_uri.replace("//", "////", 1)


def _check(database: sqlite3.Connection, path: Path) -> None:
    size = path.stat().st_size
    parts = [(1,)] if size < _CHECKED_WHOLE_BYTES else database.execute(_SMALL_TABLES).fetchall()
    results = (database.execute(f"PRAGMA quick_check({part})") for (part,) in parts)
    # SQLite takes a file of one byte for an empty database, and would write over it.
    if size == 1 or any(result.fetchone() != ("ok",) for result in results):
        raise damaged(path)


class Database:
    """A gallery file that has been checked. It is not created until something is written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            if not path.exists():
                return
            with self._connect() as database:
                version = stored_version(database, path)
                _check(database, path)
        if 0 < version < FORMAT_VERSION:
            with suppress(GalleryError), self.writing():
                pass  # opening it for writing migrates it

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view. A blank file, or an older one that could not be migrated, is read
        through a migrated copy in memory.
        """
        with self._explained(), closing(sqlite3.connect(":memory:")) as copy:
            version = 0
            if self.path.exists():
                with self._connect() as database:
                    database.execute("BEGIN")
                    version = stored_version(database, self.path)
                    if version == FORMAT_VERSION:
                        yield database
                        return
                    database.backup(copy)
            migrate(copy, version)
            yield copy

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes are stored, or none."""
        with self._explained():
            if not self.path.exists():
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
            with self._connect() as database:
                database.execute("BEGIN IMMEDIATE")
                version = stored_version(database, self.path)
                if version == 0:
                    self.path.chmod(0o600)  # the user may have made the empty file
                migrate(database, version)
                yield database
                database.execute("COMMIT")

    def scrub(self) -> None:
        """Rewrite the file, so that no stale copy of a deleted row is left in a page's slack."""
        with self._explained(), self._connect() as database:
            database.execute("VACUUM")

    def back_up(self, target: Path) -> None:
        """Write a consistent copy, which only its owner can read, to a new file."""
        if target.exists():
            raise LiveRecogError(f"{target} already exists. Choose a new file name.")
        try:
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                draft = Path(scratch, "copy")
                draft.touch(mode=0o600)
                with self.reading() as database, closing(sqlite3.connect(draft)) as copy:
                    try:
                        database.backup(copy)
                        copy.execute("PRAGMA foreign_keys = ON")
                        if copy.execute(f"DELETE FROM people WHERE NOT {CURRENT}").rowcount:
                            copy.commit()
                            copy.execute("VACUUM")
                    except sqlite3.OperationalError as error:
                        raise LiveRecogError(
                            f"Cannot write {target}: {error}. Choose another place."
                        ) from None
                os.replace(draft, target)
        except OSError as error:
            raise LiveRecogError(
                f"Cannot write {target}: {error.strerror}. Choose another place."
            ) from None

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        address = f"{sqlite_uri(self.path.absolute().as_uri())}?mode=rw"
        with closing(
            sqlite3.connect(address, uri=True, timeout=_BUSY_TIMEOUT_S, isolation_level=None)
        ) as database:
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA secure_delete = ON")
            yield database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise GalleryError(
                f"Cannot use {self.path}: {error.strerror}. Choose another file with --gallery."
            ) from None
        except sqlite3.DatabaseError as error:
            no_room = "Free some disk space and try again."
            no_access = "Check that it is a file that you may read and write."
            remedy = {
                sqlite3.SQLITE_FULL: no_room,
                sqlite3.SQLITE_IOERR: no_room,
                sqlite3.SQLITE_BUSY: "Try again when the other program has finished with it.",
                sqlite3.SQLITE_READONLY: no_access,
                sqlite3.SQLITE_CANTOPEN: no_access,
                sqlite3.SQLITE_PERM: no_access,
            }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if remedy is None:
                raise damaged(self.path) from error
            raise GalleryError(f"Cannot use {self.path}: {error}. {remedy}") from None
