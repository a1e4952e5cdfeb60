"""The people who are enrolled, and their snapshots. One SQLite file is the only truth."""

import secrets
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import Portrait
from enroll.database import CURRENT, Database
from enroll.names import name_key, tidy_name
from enroll.schema import GalleryError, damaged


class NotEnrolled(LiveRecogError):
    """No such person or snapshot."""


class NameTaken(LiveRecogError):
    """The name belongs to someone else."""


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    snapshot_ids: tuple[int, ...]
    takes: tuple[int, ...]
    """For each snapshot, a number that is shared by those from one video or capture."""
    expires: float | None
    """The Unix time at which they are forgotten, if they asked for that."""
    set_aside: frozenset[int]
    """Snapshots that a correction says show someone else. They are kept, but not used."""

    @property
    def in_use(self) -> list[int]:
        return [id_ for id_ in self.snapshot_ids if id_ not in self.set_aside]


@dataclass(frozen=True)
class StoredRejection:
    """A face that was said not to be a person: its texture numbers, and no picture."""

    id: int
    name: str
    texture: Array


class Gallery:
    """Safe to use from many threads and processes at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = Database(path)
        self.forget_expired()

    def people(self) -> list[Person]:
        """Everyone, in order of name."""
        with self.database.reading() as database:
            return _people(database, "")

    def find(self, name: str) -> Person | None:
        with self.database.reading() as database:
            return next(iter(_people(database, "AND name_key = ?", name_key(name))), None)

    def person(self, name: str) -> Person:
        person = self.find(name)
        if person is None:
            raise _not_enrolled(name)
        return person

    def check_lasting(self, name: str) -> None:
        """Refuse a guest's name: what is added to them is erased with them."""
        person = self.find(name)
        if person and person.expires:
            raise NameTaken(
                f"{person.name} is enrolled just for today, so these would be erased at midnight. "
                "Forget them first, or choose another name."
            )

    def portrait(self, snapshot_id: int) -> Portrait:
        with self.database.reading() as database:
            query = (
                "SELECT png, landmarks FROM snapshots JOIN people ON person = people.id "
                f"WHERE snapshots.id = ? AND {CURRENT}"
            )
            row = database.execute(query, (snapshot_id,)).fetchone()
        if row is None:
            raise _no_snapshot(snapshot_id)
        grey = cv2.imdecode(np.frombuffer(row[0], np.uint8), cv2.IMREAD_GRAYSCALE)
        if grey is None or len(row[1]) != 40:
            raise damaged(self.path)
        return Portrait(grey, np.frombuffer(row[1], "<c8"))

    def add(
        self,
        name: str,
        portraits: Sequence[Portrait],
        *,
        takes: Sequence[int] | None = None,
        new_person: bool = False,
        expires: float | None = None,
    ) -> None:
        """Add snapshots to a person, who is created if need be, with `expires` if given.

        `takes` numbers the source of each portrait from 0. By default they all share one.
        """
        if not portraits:
            raise ValueError("a person needs at least one snapshot")
        rows = [
            (p.landmarks.astype("<c8").tobytes(), cv2.imencode(".png", p.grey)[1].tobytes())
            for p in portraits
        ]
        with self._changing() as database:
            person = _person_id(database, name)
            if person is None:
                person = database.execute(
                    "INSERT INTO people (name, name_key, expires) VALUES (?, ?, ?)",
                    (tidy_name(name), name_key(name), expires),
                ).lastrowid
            elif new_person:
                raise name_taken(name)
            first = _next_take(database, person)
            database.executemany(
                "INSERT INTO snapshots (person, take, landmarks, png) VALUES (?, ?, ?, ?)",
                [
                    (person, first + take, *row)
                    for take, row in zip(takes or [0] * len(rows), rows, strict=True)
                ],
            )

    def rename(self, old: str, new: str) -> None:
        with self._changing() as database:
            person = _required_id(database, old)
            if _person_id(database, new) not in (None, person):
                raise NameTaken(
                    f"The name {tidy_name(new)} is taken. Choose another or, if they are one "
                    "person, merge them."
                )
            database.execute(
                "UPDATE people SET name = ?, name_key = ? WHERE id = ?",
                (tidy_name(new), name_key(new), person),
            )

    def forget(self, name: str) -> None:
        """Erase a person, their snapshots and their visits."""
        with self._erasing() as database:
            database.execute("DELETE FROM people WHERE id = ?", (_required_id(database, name),))

    def forget_expired(self) -> int:
        """Returns how many are left over, on a disk that cannot be written just now."""
        if expired := self._expired():
            with suppress(GalleryError), self._erasing():
                pass  # every change erases them
        return expired and self._expired()

    def _expired(self) -> int:
        with self.database.reading() as database:
            query = f"SELECT count(*) FROM people WHERE NOT {CURRENT}"
            return int(database.execute(query).fetchone()[0])

    def remove_snapshots(self, snapshot_ids: Collection[int]) -> None:
        """All or none. A person's last snapshot is refused."""
        with self._erasing() as database:
            for snapshot_id in snapshot_ids:
                person = _owner_id(database, snapshot_id)
                database.execute("DELETE FROM snapshots WHERE id = ?", (snapshot_id,))
                if not _has_snapshots(database, person):
                    raise LiveRecogError(
                        "That would leave them with no snapshot. Forget the person instead."
                    )

    def move_snapshots(
        self,
        snapshot_ids: Collection[int],
        name: str,
        repeats: Collection[int] = (),
        overruled: Collection[int] = (),
    ) -> None:
        """Give snapshots to another person, dropping the `repeats` of ones that they have.

        Someone who is left with none is merged: their visits and rejections go along, and their
        name is erased. The `overruled` rejections are withdrawn.
        """
        with self._erasing() as database:
            into = _required_id(database, name)
            givers = {id_: _owner_id(database, id_) for id_ in snapshot_ids}
            for giver in set(givers.values()) - {into}:
                _check_same_term(database, giver, into)
                first = _next_take(database, into)
                for id_ in (id_ for id_ in givers if givers[id_] == giver):
                    database.execute(
                        "UPDATE snapshots SET person = ?, take = take + ? WHERE id = ?",
                        (into, first, id_),
                    )
                if not _has_snapshots(database, giver):
                    for table in ("visits", "rejections"):
                        database.execute(
                            f"UPDATE {table} SET person = ? WHERE person = ?", (into, giver)
                        )
                    database.execute("DELETE FROM people WHERE id = ?", (giver,))
            database.executemany("DELETE FROM snapshots WHERE id = ?", zip(repeats))
            database.executemany("DELETE FROM rejections WHERE id = ?", zip(overruled))
            database.execute(
                "DELETE FROM set_aside WHERE (SELECT person FROM snapshots WHERE id = snapshot) "
                "!= (SELECT person FROM rejections WHERE id = rejection)"
            )

    def rejections(self) -> list[StoredRejection]:
        with self.database.reading() as database:
            rows = database.execute(
                "SELECT rejections.id, name, CAST(texture AS BLOB) FROM rejections "
                f"JOIN people ON person = people.id WHERE {CURRENT}"
            ).fetchall()
        return [
            StoredRejection(id_, name, np.frombuffer(blob, "<f2", len(blob) // 2))
            for id_, name, blob in rows
        ]

    def reject(self, name: str, texture: Array, set_aside: Collection[int] = ()) -> None:
        """Store that a face is not this person, and which of their snapshots show that face."""
        with self._changing() as database:
            rejection = database.execute(
                "INSERT INTO rejections (person, texture) VALUES (?, ?)",
                (_required_id(database, name), texture.astype("<f2").tobytes()),
            ).lastrowid
            database.executemany(
                "INSERT OR IGNORE INTO set_aside SELECT id, ? FROM snapshots WHERE id = ?",
                [(rejection, id_) for id_ in set_aside],
            )

    def set_aside_by(self, snapshot_ids: Collection[int]) -> set[int]:
        """The ids of the rejections that set these aside."""
        with self.database.reading() as database:
            rows = database.execute("SELECT snapshot, rejection FROM set_aside").fetchall()
        return {rejection for snapshot, rejection in rows if snapshot in snapshot_ids}

    def withdraw_rejection(self, rejection_id: int) -> None:
        with self._changing() as database:
            database.execute("DELETE FROM rejections WHERE id = ?", (rejection_id,))

    def setting(self, key: str) -> str | None:
        with self.database.reading() as database:
            row = database.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
        return None if row is None else str(row[0])

    def store_setting(self, key: str, value: str) -> None:
        with self._changing() as database:
            database.execute("REPLACE INTO settings VALUES (?, ?)", (key, value))

    def revision(self) -> str | None:
        """A token that is new after any change to people, snapshots, rejections or settings."""
        return self.setting("revision")

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        with self.database.writing() as database:
            database.execute(f"DELETE FROM people WHERE NOT {CURRENT}")
            yield database
            # Random, not a count, so that a restored backup is noticed too.
            database.execute(
                "REPLACE INTO settings VALUES ('revision', ?)", (secrets.token_hex(8),)
            )

    @contextmanager
    def _erasing(self) -> Iterator[sqlite3.Connection]:
        with self._changing() as database:
            yield database
        try:
            self.database.scrub()
        except GalleryError as error:
            raise GalleryError(f"It was erased, but the file was not compacted. {error}") from None


def name_taken(name: str) -> NameTaken:
    return NameTaken(f"The name {tidy_name(name)} is taken. Choose another, or add an initial.")


def _not_enrolled(name: str) -> NotEnrolled:
    return NotEnrolled(f"Nobody is enrolled as {tidy_name(name)}. See: live-recog people list")


def _no_snapshot(snapshot_id: int) -> NotEnrolled:
    return NotEnrolled(f"There is no snapshot {snapshot_id}. It may have been removed.")


def _people(database: sqlite3.Connection, where: str, *values: str) -> list[Person]:
    rows = database.execute(
        "SELECT people.id, name, expires, snapshots.id, take FROM people "
        f"JOIN snapshots ON person = people.id WHERE {CURRENT} {where} "
        "ORDER BY name_key, snapshots.id",
        values,
    )
    set_aside = frozenset(id_ for (id_,) in database.execute("SELECT snapshot FROM set_aside"))
    people = []
    for (id_, name, expires), own in groupby(rows, lambda row: row[:3]):
        ids, takes = zip(*(row[3:] for row in own), strict=True)
        people.append(Person(id_, name, ids, takes, expires, set_aside.intersection(ids)))
    return people


def _owner_id(database: sqlite3.Connection, snapshot_id: int) -> int:
    row = database.execute("SELECT person FROM snapshots WHERE id = ?", (snapshot_id,)).fetchone()
    if row is None:
        raise _no_snapshot(snapshot_id)
    return int(row[0])


def _has_snapshots(database: sqlite3.Connection, person_id: int) -> bool:
    return _next_take(database, person_id) > 0


def _next_take(database: sqlite3.Connection, person_id: int | None) -> int:
    query = "SELECT coalesce(max(take) + 1, 0) FROM snapshots WHERE person = ?"
    return int(database.execute(query, (person_id,)).fetchone()[0])


def _check_same_term(database: sqlite3.Connection, *person_ids: int) -> None:
    """A guest's pictures must not outlast the day, and nobody else's may be erased with them."""
    query = "SELECT name FROM people WHERE id IN (?, ?) AND expires IS NOT NULL"
    guests = database.execute(query, person_ids).fetchall()
    if len(guests) == 1:
        raise LiveRecogError(
            f"{guests[0][0]} is enrolled just for today, so cannot share snapshots with someone "
            "who is kept. Forget the one that is not wanted."
        )


def _person_id(database: sqlite3.Connection, name: str) -> int | None:
    row = database.execute("SELECT id FROM people WHERE name_key = ?", (name_key(name),)).fetchone()
    return None if row is None else int(row[0])


def _required_id(database: sqlite3.Connection, name: str) -> int:
    person = _person_id(database, name)
    if person is None:
        raise _not_enrolled(name)
    return person
