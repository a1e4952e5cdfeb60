"""Who came and who did not, from the record of visits; and checking people in and out by hand."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TextIO

from cascades.errors import LiveRecogError
from enroll import sheets
from enroll.gallery import Gallery
from enroll.people import Person
from enroll.visits import Visit, list_visits, record_by_hand, record_departure, span_of


@dataclass(frozen=True)
class Attendance:
    name: str
    id: str | None
    """From the roster."""
    group: str | None
    present: bool
    first_in: datetime | None
    last_out: datetime | None
    """None if they are absent, are here now, or were checked in and never seen to leave."""
    days: int
    """On which they came."""
    person: int
    """Their number in the gallery."""

    def to_json(self) -> dict[str, object]:
        return {
            key: value.isoformat() if isinstance(value, datetime) else value
            for key, value in vars(self).items()
        }


def attendance(
    gallery: Gallery, first: date | None = None, last: date | None = None
) -> list[Attendance]:
    """Everyone, in order of name, between two local days inclusive. By default, today."""
    span, visits = span_of(first, last), defaultdict[int, list[Visit]](list)
    for visit in list_visits(gallery, span=span):
        visits[visit.person].append(visit)
    return [_summed_up(person, visits[person.id], span) for person in gallery.people()]


def _last_noted(visit: Visit) -> tuple[float, bool]:
    """A check-in says only that they were here then. A camera's open visit goes on."""
    if visit.departed is None and not visit.by_hand:
        return float("inf"), True
    return (visit.departed or visit.arrived).timestamp(), visit.departed is None


def _summed_up(person: Person, visits: Sequence[Visit], span: tuple[float, float]) -> Attendance:
    last = max(visits, key=_last_noted, default=None)
    days = {
        at.date()
        for visit in visits
        for at in (visit.arrived, visit.departed)
        if at and span[0] <= at.timestamp() < span[1]
    }
    return Attendance(
        person.plain_name,
        person.roster_id,
        person.group,
        bool(visits),
        visits[0].arrived if visits else None,
        last.departed if last and not (last.by_hand and last.cut_off) else None,
        max(len(days), int(bool(visits))),
        person.id,
    )


def headcounts(people: Sequence[Attendance]) -> dict[str | None, tuple[int, int]]:
    """For each group, how many came and how many there are. Those in none come last."""
    came = Counter(person.group for person in people if person.present)
    sizes = Counter(person.group for person in people)
    groups = sorted(sizes, key=lambda group: (group is None, (group or "").casefold()))
    return {group: (came[group], sizes[group]) for group in groups}


def check_in(gallery: Gallery, person: Person) -> None:
    """Doing it twice changes nothing."""
    ended_or_by_hand = (each for each in _today(gallery, person) if each.departed or each.by_hand)
    last = max(ended_or_by_hand, key=_last_noted, default=None)
    if not (last and last.by_hand and not last.departed):
        record_by_hand(gallery, person.id, time.time(), None, None)


def check_out(gallery: Gallery, person: Person) -> None:
    visits, now = _today(gallery, person), time.time()
    if not visits:
        raise LiveRecogError(f"{person.name} has not come today. Check them in first.")
    checked_in = [visit for visit in visits if visit.by_hand and not visit.departed]
    for visit in checked_in:
        record_departure(gallery, visit.id, now)
    if not checked_in:
        record_by_hand(gallery, person.id, now, now, None)


def _today(gallery: Gallery, person: Person) -> list[Visit]:
    return list_visits(gallery, span=span_of(None, None), person_id=person.id)


def write_csv(people: Iterable[Attendance], file: TextIO) -> None:
    """Times carry their offset from UTC, so the hour that repeats at a clock change is clear."""
    header = ("name", "id", "group", "present", "first_in", "last_out", "days")
    rows = (each.to_json() | {"present": "yes" if each.present else "no"} for each in people)
    sheets.write_csv(header, ([row[column] for column in header] for row in rows), file)
