"""Putting a roster's rows into the gallery, so that doing it again updates and adds nobody twice.

A row is the person who has its ID, or else the one who has its name. Names are unique in a gallery,
so namesakes are stored with their IDs, as "Ana Silva (0042)".
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from enroll.names import MAX_NAME_LENGTH, folded, loosely, tidy_name, with_id
from enroll.people import Person, read_people
from enroll.roster import MAX_ID_LENGTH, Entry, tidy_detail

Outcome = Literal["added", "updated", "unchanged", "refused"]


@dataclass(frozen=True)
class Listing:
    entry: Entry
    name: str
    """As it is stored, or as it was typed if it was refused."""
    outcome: Outcome
    problem: str | None = None
    note: str | None = None
    """Something that the user should check."""


@dataclass(eq=False)
class _Record:
    """A person as they will be stored."""

    name: str
    roster_id: str | None = None
    group: str | None = None
    before: Person | None = None
    row: int | None = None
    """The first of this sheet's that is about them."""


def list_people(gallery: Gallery, entries: Sequence[Entry]) -> list[Listing]:
    """In one transaction. A row that is refused does not stop the rest."""
    with gallery.changing() as database:
        people, placed = _People(read_people(database), entries), list[_Record | str]()
        for entry in entries:
            try:
                placed.append(people.place(entry))
            except LiveRecogError as error:
                placed.append(str(error))
        outcomes = people.store(database)
    return [
        Listing(entry, entry.name, "refused", record, entry.note or None)
        if isinstance(record, str)
        else Listing(
            entry,
            record.name,
            outcomes[record] if record.row == entry.row else "unchanged",
            note=" ".join(people.notes(entry, record)) or None,
        )
        for entry, record in zip(entries, placed, strict=True)
    ]


def _are_alike(name: str, other: str) -> bool:
    """As after a marriage or a corrected spelling."""
    one, two = loosely(name), loosely(other)
    return bool(set(one.split()) & set(two.split()) or get_close_matches(one, [two]))


class _People:
    def __init__(self, people: Sequence[Person], entries: Sequence[Entry]) -> None:
        self._all = [_Record(p.plain_name, p.roster_id, p.group, p) for p in people]
        self._by_id = {folded(each.roster_id): each for each in self._all if each.roster_id}
        self._by_name: defaultdict[str, list[_Record]] = defaultdict(list)
        for record in self._all:
            self._by_name[folded(record.name)].append(record)
        pairs = {(folded(e.name), folded(e.roster_id)) for e in entries if e.roster_id}
        self._by_bare_id = {key.lstrip("0"): each for key, each in self._by_id.items()}
        self._pairs, self._ids_in_sheet = pairs, {id_ for _, id_ in pairs}
        self._people_before = {folded(person.plain_name): person for person in people}
        self._ids_a_name = Counter(name for name, _ in pairs)
        self._is_renumbered = any(
            id_ in self._by_id and not _are_alike(self._by_id[id_].name, name)
            for name, id_ in pairs
        )

    def place(self, entry: Entry) -> _Record:
        name = tidy_name(entry.name)
        roster_id = tidy_detail(entry.roster_id, "ID", MAX_ID_LENGTH)
        group = tidy_detail(entry.group or "", "group", MAX_NAME_LENGTH)
        record = self._with_id(name, roster_id) if roster_id else self._named(name)
        if record is None:
            self._all.append(record := _Record(name))
        elif record.before and record.before.expires:
            raise LiveRecogError(f"{name} is enrolled just for today. Forget them first.")
        elif record.row and folded(record.name) != folded(name):
            raise LiveRecogError(f"Row {record.row} has this ID too. Give each person their own.")
        elif record.row and group and group != record.group:
            raise LiveRecogError(f"Row {record.row} has this name too. Give each person an ID.")
        elif record.row:
            return record
        elif self._is_someone_else(record, name):
            raise LiveRecogError(
                f"This ID belongs to {record.name}. If they are one person, rename them first."
            )
        else:
            self._by_name[folded(record.name)].remove(record)
        record.name, record.row = name, entry.row
        record.group = record.group if entry.group is None else group
        self._by_name[folded(name)].append(record)
        if roster_id:
            if not (record.roster_id or "").endswith(roster_id):
                record.roster_id = roster_id
            self._by_id[folded(roster_id)] = record
        return record

    def _named(self, name: str) -> _Record | None:
        namesakes = self._by_name[folded(name)]
        if len(namesakes) > 1 or self._ids_a_name[folded(name)] > 1:
            raise LiveRecogError("Several people have this name. Give this one's ID.")
        return next(iter(namesakes), None)

    def _with_id(self, name: str, roster_id: str) -> _Record | None:
        namesakes, key = self._by_name[folded(name)], folded(roster_id)
        if key in self._by_id:
            return self._by_id[key]
        # Excel drops an ID's leading zeros when it saves a CSV again.
        padded = self._by_bare_id.get(key.lstrip("0"))
        is_free = (
            padded and not padded.row and folded(padded.roster_id or "") not in self._ids_in_sheet
        )
        if padded and is_free and _are_alike(padded.name, name):
            return padded
        for record in namesakes:
            old = folded(record.roster_id or "")
            if old in self._ids_in_sheet and (folded(name), old) not in self._pairs:
                raise LiveRecogError(
                    f"{name} has the ID {record.roster_id}, which this sheet gives another. "
                    "Keep each person's ID as it was."
                )
        is_only = len(namesakes) == 1 == self._ids_a_name[folded(name)]
        return namesakes[0] if is_only and not namesakes[0].roster_id else None

    def _is_someone_else(self, record: _Record, name: str) -> bool:
        """A sheet that was numbered afresh must not give one person's face to another."""
        if folded(record.name) == folded(name):
            return False
        has_face = bool(record.before and record.before.snapshot_ids)
        # Where any ID has plainly moved, a name that is merely alike is no longer a sign.
        return folded(record.name) in self._ids_a_name or (has_face and self._is_renumbered)

    def notes(self, entry: Entry, record: _Record) -> Iterator[str]:
        if entry.note:
            yield entry.note
        if record.row != entry.row:
            yield f"This is taken to be the person in row {record.row}. If not, give each an ID."
        elif record.before and folded(record.before.plain_name) != folded(entry.name):
            yield f"Renamed from {record.before.name}."
        elif (
            not record.before
            and (old := self._people_before.get(folded(entry.name)))
            and not old.roster_id
        ):
            yield f"{old.name} is also enrolled with no ID. If that is this person, merge them."

    def store(self, database: sqlite3.Connection) -> dict[_Record, Outcome]:
        for namesakes in self._by_name.values():
            for record in namesakes:
                if record.roster_id and len(namesakes) > 1:
                    record.name = with_id(record.name, record.roster_id)
        taken = Counter(folded(record.name) for record in self._all)
        if clash := next((each.name for each in self._all if taken[folded(each.name)] > 1), None):
            raise LiveRecogError(f"Two people would be called {clash}. Rename one, and try again.")
        outcomes: dict[_Record, Outcome] = {}
        changed = []
        for record in self._all:
            old = record.before
            new = old and replace(
                old, name=record.name, roster_id=record.roster_id, group=record.group
            )
            outcomes[record] = "added" if old is None else "unchanged" if new == old else "updated"
            if old is None or new != old or (record.row and not old.listed):
                changed.append(record)
        # Cleared first, since two people may swap names.
        database.executemany(
            "UPDATE people SET name_key = char(1) || id, roster_id = NULL WHERE id = ?",
            [(each.before.id,) for each in changed if each.before],
        )
        database.executemany(
            "INSERT INTO people (id, name, name_key, roster_id, roster_group, listed) "
            "VALUES (?, ?, ?, ?, ?, 1) ON CONFLICT (id) DO UPDATE SET listed = 1, "
            "name = excluded.name, name_key = excluded.name_key, "
            "roster_id = excluded.roster_id, roster_group = excluded.roster_group",
            [
                (
                    each.before and each.before.id,
                    each.name,
                    folded(each.name),
                    each.roster_id,
                    each.group,
                )
                for each in changed
            ],
        )
        return outcomes
