"""A person, and the queries that find and join people inside a transaction."""

import json
import sqlite3
from dataclasses import dataclass

from cascades.errors import LiveRecogError
from enroll.database import CURRENT
from enroll.names import name_key, tidy_name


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
    listed: bool = False
    """Whether they came from a roster. If so, they stay even with no snapshot."""
    roster_id: str | None = None
    group: str | None = None

    @property
    def plain_name(self) -> str:
        """Without the ID that tells namesakes apart."""
        return self.name.removesuffix(f" ({self.roster_id})")

    @property
    def in_use(self) -> list[int]:
        return [id_ for id_ in self.snapshot_ids if id_ not in self.set_aside]


def name_taken(name: str) -> NameTaken:
    return NameTaken(f"The name {tidy_name(name)} is taken. Choose another, or add an initial.")


def check_unshared(database: sqlite3.Connection, name: str) -> None:
    key = name_key(name)
    near = read_people(database, "AND name_key BETWEEN ? AND ?", f"{key} (", f"{key} )")
    if namesakes := [person.name for person in near if name_key(person.plain_name) == key]:
        raise NameTaken(f"Add the ID to that name, as in: {' or '.join(namesakes[:3])}")


def not_enrolled(database: sqlite3.Connection, name: str) -> NotEnrolled:
    check_unshared(database, name)
    return NotEnrolled(f"Nobody is enrolled as {tidy_name(name)}. See: live-recog people list")


def no_snapshot(snapshot_id: int) -> NotEnrolled:
    return NotEnrolled(f"There is no snapshot {snapshot_id}. It may have been removed.")


def read_people(database: sqlite3.Connection, where: str = "", *values: object) -> list[Person]:
    # One row a person, since a row for each snapshot takes several times as long.
    rows = database.execute(
        "SELECT id, name, expires, listed, roster_id, roster_group, "
        "(SELECT json_group_object(CAST(id AS TEXT), take) "
        "FROM snapshots WHERE person = people.id) "
        f"FROM people WHERE {CURRENT} {where} ORDER BY name_key",
        values,
    )
    set_aside = frozenset(id_ for (id_,) in database.execute("SELECT snapshot FROM set_aside"))
    people = []
    for id_, name, expires, listed, *roster, snapshots in rows:
        by_id = json.loads(snapshots)
        ids = tuple(sorted(map(int, by_id)))
        takes, aside = tuple(by_id[str(each)] for each in ids), set_aside.intersection(ids)
        people.append(Person(id_, name, ids, takes, expires, aside, bool(listed), *roster))
    return people


def merge_into(database: sqlite3.Connection, giver: int, into: int) -> None:
    for table in ("visits", "rejections"):
        database.execute(f"UPDATE {table} SET person = ? WHERE person = ?", (into, giver))
    query = "SELECT listed, roster_id, roster_group FROM people WHERE id = ?"
    roster = database.execute(query, (giver,)).fetchone() or (0, None, None)
    database.execute("DELETE FROM people WHERE id = ?", (giver,))
    database.execute(
        "UPDATE people SET listed = max(listed, ?), roster_id = coalesce(roster_id, ?), "
        "roster_group = coalesce(roster_group, ?) WHERE id = ?",
        (*roster, into),
    )


def owner_id(database: sqlite3.Connection, snapshot_id: int) -> int:
    row = database.execute("SELECT person FROM snapshots WHERE id = ?", (snapshot_id,)).fetchone()
    if row is None:
        raise no_snapshot(snapshot_id)
    return int(row[0])


def has_nothing_left(database: sqlite3.Connection, person_id: int) -> bool:
    query = "SELECT 1 FROM people WHERE id = ? AND listed"
    return not (next_take(database, person_id) or database.execute(query, (person_id,)).fetchone())


def next_take(database: sqlite3.Connection, person_id: int | None) -> int:
    query = "SELECT coalesce(max(take) + 1, 0) FROM snapshots WHERE person = ?"
    return int(database.execute(query, (person_id,)).fetchone()[0])


def check_same_term(database: sqlite3.Connection, *person_ids: int) -> None:
    """A guest's pictures must not outlast the day, and nobody else's may be erased with them."""
    query = "SELECT name FROM people WHERE id IN (?, ?) AND expires IS NOT NULL"
    guests = database.execute(query, person_ids).fetchall()
    if len(guests) == 1:
        raise LiveRecogError(
            f"{guests[0][0]} is enrolled just for today, so cannot share snapshots with someone "
            "who is kept. Forget the one that is not wanted."
        )


def id_of(database: sqlite3.Connection, name: str) -> int | None:
    row = database.execute("SELECT id FROM people WHERE name_key = ?", (name_key(name),)).fetchone()
    return None if row is None else int(row[0])


def required_id(database: sqlite3.Connection, name: str) -> int:
    person = id_of(database, name)
    if person is None:
        raise not_enrolled(database, name)
    return person
