"""The record of visits. Only enrolled people are in it, and forgetting a person removes theirs."""

import math
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TextIO

import psutil

from cascades.errors import LiveRecogError
from enroll import sheets
from enroll.database import CURRENT
from enroll.gallery import Gallery
from enroll.names import name_key

HEARTBEAT_S = 10.0
"""How often a running program notes that its open visits go on."""

ALL_TIME = (-math.inf, math.inf)


@dataclass(frozen=True)
class Visit:
    id: int
    person: int
    name: str
    arrived: datetime
    departed: datetime | None
    """None while they are here."""
    seconds: int | None
    cut_off: bool
    """No departure was recorded, so `departed` is when they were last noted."""
    camera: str | None
    by_hand: bool
    """Whether the operator entered it."""


def span_of(first: date | None, last: date | None) -> tuple[float, float]:
    """Unix times, from the start of one local day to the end of another. Either may be today."""
    first, last = first or last or date.today(), last or max(first or date.min, date.today())
    if first > last:
        raise LiveRecogError(f"{first} is after {last}. Give the earlier day first.")
    if not 1970 < first.year <= last.year < 3000:
        raise LiveRecogError("That year is out of range. Give a day such as 2027-01-31.")
    start, end = (datetime.combine(d, datetime.min.time()) for d in (first, last + timedelta(1)))
    return start.timestamp(), end.timestamp()


def record_arrival(
    gallery: Gallery, name: str, unix_time: float, camera: str | None = None
) -> int | None:
    """The new visit's id, or None if the person has just been forgotten."""
    with gallery.database.writing() as database:
        added = database.execute(
            "INSERT INTO visits (person, arrived, seen, process, camera) "
            "SELECT id, ?, ?, ?, ? FROM people WHERE name_key = ?",
            (unix_time, unix_time, os.getpid(), camera, name_key(name)),
        )
        return added.lastrowid if added.rowcount else None


def record_presence(gallery: Gallery, visit_ids: Iterable[int]) -> None:
    with gallery.database.writing() as database:
        database.executemany(
            "UPDATE visits SET seen = max(seen, ?) WHERE id = ?",
            [(time.time(), id_) for id_ in visit_ids],
        )


def record_departure(gallery: Gallery, visit_id: int, unix_time: float) -> None:
    with gallery.database.writing() as database:
        database.execute("UPDATE visits SET departed = ? WHERE id = ?", (unix_time, visit_id))


def record_by_hand(
    gallery: Gallery, person_id: int, arrived: float, departed: float | None, camera: str | None
) -> int | None:
    with gallery.database.writing() as database:
        added = database.execute(
            "INSERT INTO visits (person, arrived, departed, camera, by_hand) "
            "SELECT id, ?, ?, ?, 1 FROM people WHERE id = ?",
            (arrived, departed, camera, person_id),
        )
        return added.lastrowid if added.rowcount else None


def remove_visit(gallery: Gallery, visit_id: int) -> None:
    with gallery.database.writing() as database:
        database.execute("DELETE FROM visits WHERE id = ?", (visit_id,))


def list_visits(
    gallery: Gallery,
    most: int | None = None,
    span: tuple[float, float] = ALL_TIME,
    person_id: int | None = None,
) -> list[Visit]:
    """Those that touch `span`, oldest first, in local time. With `most`, only the latest few."""
    with gallery.database.reading() as database:
        rows = database.execute(
            "SELECT visits.id, person, name, arrived, departed, coalesce(seen, arrived), process, "
            f"camera, by_hand FROM visits JOIN people ON person = people.id WHERE {CURRENT} "
            "AND coalesce(departed, seen, arrived) >= ? AND arrived < ? "
            "AND person = coalesce(?, person) ORDER BY arrived DESC LIMIT ?",
            (*span, person_id, -1 if most is None else most),
        ).fetchall()
    visits, today = [], span_of(None, None)[0]
    for id_, person, name, arrived, departed, seen, process, camera, by_hand in reversed(rows):
        cut_off = departed is None and not (arrived >= today if by_hand else _runs(process, seen))
        end = seen if cut_off else departed
        left, seconds = (None, None) if end is None else (local_time(end), round(end - arrived))
        visits.append(
            Visit(
                id_,
                person,
                name,
                local_time(arrived),
                left,
                seconds,
                cut_off,
                camera,
                bool(by_hand),
            )
        )
    return visits


def _runs(process: int | None, seen: float) -> bool:
    """A process number can be used again, so its heartbeat must be fresh too."""
    return bool(process and time.time() - seen < 3 * HEARTBEAT_S and psutil.pid_exists(process))


def local_time(unix_time: float) -> datetime:
    return datetime.fromtimestamp(int(unix_time)).astimezone()


def write_csv(visits: Iterable[Visit], file: TextIO) -> None:
    def row(visit: Visit) -> list[object]:
        times = [f"{at:%Y-%m-%d %H:%M:%S}" if at else "" for at in (visit.arrived, visit.departed)]
        return [visit.name, *times, visit.seconds, f"UTC{visit.arrived:%z}", visit.camera]

    header = ("name", "arrived", "departed", "seconds", "arrival_zone", "camera")
    sheets.write_csv(header, map(row, visits), file)
