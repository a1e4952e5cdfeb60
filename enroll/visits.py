"""The attendance record. Only enrolled people are in it, and forgetting a person removes theirs."""

import csv
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TextIO

import psutil

from enroll.database import CURRENT
from enroll.gallery import Gallery
from enroll.names import name_key

HEARTBEAT_S = 10.0
"""How often a running program notes that its open visits go on."""

# A cell that starts with one of these, or its full-width form, is run as a formula.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


@dataclass(frozen=True)
class Visit:
    name: str
    arrived: datetime
    departed: datetime | None
    """None while they are here."""
    cut_off: bool = False
    """The program was killed or lost power first, so `departed` is when they were last noted."""


def record_arrival(gallery: Gallery, name: str, unix_time: float) -> int | None:
    """The new visit's id, or None if the person has just been forgotten."""
    with gallery.database.writing() as database:
        added = database.execute(
            "INSERT INTO visits (person, arrived, seen, process) "
            "SELECT id, ?, ?, ? FROM people WHERE name_key = ?",
            (unix_time, unix_time, os.getpid(), name_key(name)),
        )
        return added.lastrowid if added.rowcount else None


def record_presence(gallery: Gallery, visit_ids: Iterable[int]) -> None:
    with gallery.database.writing() as database:
        database.executemany(
            "UPDATE visits SET seen = ? WHERE id = ?", [(time.time(), id_) for id_ in visit_ids]
        )


def record_departure(gallery: Gallery, visit_id: int, unix_time: float) -> None:
    with gallery.database.writing() as database:
        database.execute("UPDATE visits SET departed = ? WHERE id = ?", (unix_time, visit_id))


def remove_visit(gallery: Gallery, visit_id: int) -> None:
    with gallery.database.writing() as database:
        database.execute("DELETE FROM visits WHERE id = ?", (visit_id,))


def list_visits(gallery: Gallery, most: int | None = None) -> list[Visit]:
    """Oldest first, in local time. With `most`, only that many of the latest."""
    with gallery.database.reading() as database:
        rows = database.execute(
            "SELECT name, arrived, departed, coalesce(seen, arrived), process FROM visits "
            f"JOIN people ON person = people.id WHERE {CURRENT} ORDER BY arrived DESC LIMIT ?",
            (-1 if most is None else most,),
        ).fetchall()

    def local(unix_time: float) -> datetime:
        return datetime.fromtimestamp(int(unix_time)).astimezone()

    def visit(
        name: str, arrived: float, departed: float | None, seen: float, process: int | None
    ) -> Visit:
        if departed is not None:
            return Visit(name, local(arrived), local(departed))
        # A process number can be used again, so its heartbeat must be fresh too.
        if process and psutil.pid_exists(process) and time.time() - seen < 3 * HEARTBEAT_S:
            return Visit(name, local(arrived), None)
        return Visit(name, local(arrived), local(seen), cut_off=True)

    return [visit(*row) for row in reversed(rows)]


def write_csv(visits: Iterable[Visit], file: TextIO) -> None:
    """Open `file` with `encoding="utf-8-sig"` and `newline=""`: Excel needs the byte-order mark."""
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["name", "arrived", "departed", "seconds"])
    for visit in visits:
        name = "'" + visit.name if visit.name.startswith(_FORMULA_STARTS) else visit.name
        times = [f"{at:%Y-%m-%d %H:%M:%S}" if at else "" for at in (visit.arrived, visit.departed)]
        seconds = round((visit.departed - visit.arrived).total_seconds()) if visit.departed else ""
        writer.writerow([name, *times, seconds])
