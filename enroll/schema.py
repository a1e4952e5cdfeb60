"""The gallery file's format: its tables, and the checks that a file is one of ours."""

import sqlite3
from pathlib import Path

from cascades.errors import LiveRecogError

APPLICATION_ID = int.from_bytes(b"LvRg")

# Step k turns format k into format k + 1. A released step is never edited.
_MIGRATIONS = (
    (
        """CREATE TABLE people (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            name_key TEXT NOT NULL UNIQUE,
            expires REAL)""",
        """CREATE TABLE snapshots (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            take INTEGER NOT NULL,
            landmarks BLOB NOT NULL,
            png BLOB NOT NULL)""",
        "CREATE INDEX snapshots_by_person ON snapshots (person, take)",
        """CREATE TABLE rejections (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            texture BLOB NOT NULL)""",
        """CREATE TABLE visits (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            arrived REAL NOT NULL,
            departed REAL)""",
        "CREATE INDEX visits_by_person ON visits (person)",
        """CREATE TABLE cache (
            snapshot INTEGER PRIMARY KEY REFERENCES snapshots ON DELETE CASCADE,
            checksum INTEGER NOT NULL,
            code BLOB NOT NULL)""",
        "CREATE TABLE settings (key TEXT PRIMARY KEY, value NOT NULL)",
    ),
    (
        """CREATE TABLE set_aside (
            snapshot INTEGER PRIMARY KEY REFERENCES snapshots ON DELETE CASCADE,
            rejection INTEGER NOT NULL REFERENCES rejections ON DELETE CASCADE)""",
    ),
)
FORMAT_VERSION = len(_MIGRATIONS)


class GalleryError(LiveRecogError):
    """The gallery file cannot be read or written."""


def damaged(path: Path) -> GalleryError:
    return GalleryError(
        f"{path} is damaged, or is not a gallery. It was left untouched. "
        "Restore a backup, or choose another file with --gallery."
    )


def stored_version(database: sqlite3.Connection, path: Path) -> int:
    """The file's format, 0 if it is blank. Raises if it is foreign or too new."""
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (application or version or tables):
        raise GalleryError(
            f"{path} is another program's database. It was left untouched. "
            "Choose another file with --gallery."
        )
    if version > FORMAT_VERSION:
        raise GalleryError(
            f"{path} has format {version}, from a newer live-recog. It was left untouched. "
            "Upgrade live-recog to open it."
        )
    return int(version)


def migrate(database: sqlite3.Connection, version: int) -> None:
    """Bring a file up to date, inside the caller's transaction."""
    if version < FORMAT_VERSION:
        for step in _MIGRATIONS[version:]:
            for statement in step:
                database.execute(statement)
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
