"""The gallery file's format: its tables, and the checks that a file is one of ours."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from cascades.errors import LiveRecogError
from enroll.names import MAX_NAME_LENGTH, folded

APPLICATION_ID = int.from_bytes(b"LvRg")


def _key_names_without_the_unseen(database: sqlite3.Connection) -> None:
    """Two people whose names then look the same are both kept: one gets a number."""
    people = database.execute("SELECT id, name, name_key FROM people ORDER BY id").fetchall()
    taken = {key for _, name, key in people if key == folded(name)}
    changed = [(id_, name) for id_, name, key in people if key != folded(name)]
    database.executemany(
        "UPDATE people SET name_key = char(1) || id WHERE id = ?", [(id_,) for id_, _ in changed]
    )
    for id_, name in changed:
        new, number = name, 1
        while not folded(new) or folded(new) in taken:
            number += 1
            new = f"{name[: MAX_NAME_LENGTH - 8]} ({number})"
        taken.add(folded(new))
        database.execute(
            "UPDATE people SET name = ?, name_key = ? WHERE id = ?", (new, folded(new), id_)
        )


# Step k turns format k into format k + 1. A released step is never edited.
_MIGRATIONS: tuple[tuple[str | Callable[[sqlite3.Connection], None], ...], ...] = (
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
        "ALTER TABLE visits ADD COLUMN seen REAL",
        "ALTER TABLE visits ADD COLUMN process INTEGER",
        _key_names_without_the_unseen,
    ),
    (
        "ALTER TABLE people ADD COLUMN listed INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE people ADD COLUMN roster_id TEXT",
        "ALTER TABLE people ADD COLUMN roster_group TEXT",
        "CREATE UNIQUE INDEX people_by_roster_id ON people (roster_id)",
        "ALTER TABLE visits ADD COLUMN camera TEXT",
        "ALTER TABLE visits ADD COLUMN by_hand INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX visits_by_time ON visits (arrived)",
    ),
    (
        """CREATE TABLE fit (
            key INTEGER PRIMARY KEY,
            checksum INTEGER NOT NULL,
            entry BLOB NOT NULL)""",
        "CREATE TRIGGER erase_fit AFTER DELETE ON snapshots BEGIN DELETE FROM fit; END",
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
                if isinstance(statement, str):
                    database.execute(statement)
                else:
                    statement(database)
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
