"""The people who are enrolled, and their snapshots. One SQLite file is the only truth."""

import secrets
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import CROP_PX, Portrait
from cascades.threads import in_parallel
from enroll.database import CURRENT, Database
from enroll.names import name_key, tidy_name
from enroll.people import (
    NameTaken,
    NotEnrolled,
    Person,
    check_same_term,
    check_unshared,
    has_nothing_left,
    id_of,
    merge_into,
    name_taken,
    next_take,
    no_snapshot,
    not_enrolled,
    owner_id,
    read_people,
    required_id,
)
from enroll.schema import GalleryError, damaged

_BATCH = 256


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
            return read_people(database)

    def find(self, name: str) -> Person | None:
        with self.database.reading() as database:
            return next(iter(read_people(database, "AND name_key = ?", name_key(name))), None)

    def person(self, name: str) -> Person:
        person = self.find(name)
        if person is None:
            with self.database.reading() as database:
                raise not_enrolled(database, name)
        return person

    def person_by_id(self, person_id: int) -> Person:
        with self.database.reading() as database:
            for person in read_people(database, "AND people.id = ?", person_id):
                return person
        raise NotEnrolled(f"There is no person {person_id}. List the people again.")

    def check_lasting(self, name: str) -> None:
        """Refuse a name that namesakes share, and a guest's, which would erase what is added."""
        person = self.find(name)
        if person is None:
            with self.database.reading() as database:
                check_unshared(database, name)
        if person and person.expires:
            raise NameTaken(
                f"{person.name} is enrolled just for today, so these would be erased at midnight. "
                "Forget them first, or choose another name."
            )

    def portrait(self, snapshot_id: int) -> Portrait:
        return self.portraits([snapshot_id])[0]

    def portraits(self, snapshot_ids: Sequence[int]) -> list[Portrait]:
        query = (
            "SELECT png, landmarks FROM snapshots JOIN people ON person = people.id "
            f"WHERE snapshots.id = ? AND {CURRENT}"
        )
        with self.database.reading() as database:
            rows = [database.execute(query, (id_,)).fetchone() for id_ in snapshot_ids]
        portraits = []
        for id_, row in zip(snapshot_ids, rows, strict=True):
            if row is None:
                raise no_snapshot(id_)
            grey = cv2.imdecode(np.frombuffer(row[0], np.uint8), cv2.IMREAD_GRAYSCALE)
            if grey is None or len(row[1]) != 40:
                raise damaged(self.path)
            portraits.append(Portrait(grey, np.frombuffer(row[1], "<c8")))
        return portraits

    def crops(self, snapshot_ids: Sequence[int]) -> Array:
        """(n, CROP_PX, CROP_PX), of any number of snapshots."""

        def read(start: int) -> list[Array]:
            return [each.crop() for each in self.portraits(snapshot_ids[start : start + _BATCH])]

        batches = in_parallel(read, range(0, len(snapshot_ids), _BATCH))
        return np.array(list(chain(*batches)), np.uint8).reshape(-1, CROP_PX, CROP_PX)

    def add(
        self,
        name: str,
        portraits: Sequence[Portrait],
        *,
        takes: Sequence[int] | None = None,
        new_person: bool = False,
        expires: float | None = None,
    ) -> list[int]:
        """Add snapshots to a person, and return their ids. A new person gets `expires` if given.

        `takes` numbers the source of each portrait from 0. By default they all share one.
        """
        if not portraits:
            raise ValueError("a person needs at least one snapshot")
        rows = [
            (p.landmarks.astype("<c8").tobytes(), cv2.imencode(".png", p.grey)[1].tobytes())
            for p in portraits
        ]
        with self.changing() as database:
            person = id_of(database, name)
            if person is None:
                check_unshared(database, name)
                person = database.execute(
                    "INSERT INTO people (name, name_key, expires) VALUES (?, ?, ?)",
                    (tidy_name(name), name_key(name), expires),
                ).lastrowid
            elif new_person:
                raise name_taken(name)
            first = next_take(database, person)
            query = "INSERT INTO snapshots (person, take, landmarks, png) VALUES (?, ?, ?, ?)"
            return [
                database.execute(query, (person, first + take, *row)).lastrowid or 0
                for take, row in zip(takes or [0] * len(rows), rows, strict=True)
            ]

    def rename(self, old: str, new: str) -> None:
        with self.changing() as database:
            person = required_id(database, old)
            if id_of(database, new) not in (None, person):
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
            database.execute("DELETE FROM people WHERE id = ?", (required_id(database, name),))

    def forget_expired(self) -> int:
        """Returns how many are left over, on a disk that cannot be written just now."""
        if expired := self._expired():
            with suppress(GalleryError), self.changing():
                pass  # every change erases them
        return expired and self._expired()

    def _expired(self) -> int:
        with self.database.reading() as database:
            query = f"SELECT count(*) FROM people WHERE NOT {CURRENT}"
            return int(database.execute(query).fetchone()[0])

    def remove_snapshots(self, snapshot_ids: Collection[int]) -> None:
        """All or none. A person's last snapshot is refused, unless they are on a roster."""
        with self._erasing() as database:
            for snapshot_id in snapshot_ids:
                person = owner_id(database, snapshot_id)
                database.execute("DELETE FROM snapshots WHERE id = ?", (snapshot_id,))
                if has_nothing_left(database, person):
                    raise LiveRecogError(
                        "That would leave them with no snapshot. Forget the person instead."
                    )

    def move_snapshots(
        self,
        snapshot_ids: Collection[int],
        name: str,
        repeats: Collection[int] = (),
        overruled: Collection[int] = (),
        merged: int | None = None,
    ) -> None:
        """Give snapshots to another person, dropping the `repeats` of ones that they have.

        The person whose id is `merged`, and anyone on no roster who is left with none, is merged:
        their visits and rejections go along, and their name is erased. The `overruled` rejections
        are withdrawn.
        """
        erased = bool(repeats or overruled)
        with self.changing() as database:
            into = required_id(database, name)
            givers = {id_: owner_id(database, id_) for id_ in snapshot_ids}
            for giver in {*givers.values(), merged or into} - {into}:
                check_same_term(database, giver, into)
                first = next_take(database, into)
                for id_ in (id_ for id_ in givers if givers[id_] == giver):
                    database.execute(
                        "UPDATE snapshots SET person = ?, take = take + ? WHERE id = ?",
                        (into, first, id_),
                    )
                if giver == merged or has_nothing_left(database, giver):
                    merge_into(database, giver, into)
                    erased = True
            database.executemany("DELETE FROM snapshots WHERE id = ?", zip(repeats))
            database.executemany("DELETE FROM rejections WHERE id = ?", zip(overruled))
            database.execute(
                "DELETE FROM set_aside WHERE (SELECT person FROM snapshots WHERE id = snapshot) "
                "!= (SELECT person FROM rejections WHERE id = rejection)"
            )
        if erased:
            self._scrub()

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
        with self.changing() as database:
            rejection = database.execute(
                "INSERT INTO rejections (person, texture) VALUES (?, ?)",
                (required_id(database, name), texture.astype("<f2").tobytes()),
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
        with self.changing() as database:
            database.execute("DELETE FROM rejections WHERE id = ?", (rejection_id,))

    def setting(self, key: str) -> str | None:
        with self.database.reading() as database:
            row = database.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
        return None if row is None else str(row[0])

    def store_setting(self, key: str, value: str) -> None:
        with self.changing() as database:
            database.execute("REPLACE INTO settings VALUES (?, ?)", (key, value))

    def revision(self) -> str | None:
        """A token that is new after any change to people, snapshots, rejections or settings."""
        return self.setting("revision")

    @contextmanager
    def changing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, after which running programs refit."""
        with self.database.writing() as database:
            expired = database.execute(f"DELETE FROM people WHERE NOT {CURRENT}").rowcount
            yield database
            # Random, not a count, so that a restored backup is noticed too.
            database.execute(
                "REPLACE INTO settings VALUES ('revision', ?)", (secrets.token_hex(8),)
            )
        if expired:
            with suppress(GalleryError):  # the caller's own change has been made
                self.database.scrub()

    @contextmanager
    def _erasing(self) -> Iterator[sqlite3.Connection]:
        with self.changing() as database:
            yield database
        self._scrub()

    def _scrub(self) -> None:
        try:
            self.database.scrub()
        except GalleryError as error:
            raise GalleryError(f"It was erased, but the file was not compacted. {error}") from None
