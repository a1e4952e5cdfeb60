"""A roster from a file: its people go on the list, and their photos through the one policy."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from enroll.intake import Note
from enroll.listing import Outcome, list_people
from enroll.roster import PhotosBeside, read_roster
from enroll.sheets import MAX_SHEET_BYTES
from live_recog.recognition.enrolment import Enroller, Enrolment


@dataclass(frozen=True)
class RosterRow:
    row: int
    """As the spreadsheet numbers it."""
    name: str
    outcome: Outcome
    problem: str | None
    """Why it was refused."""
    note: str | None
    """Something to check, such as a change of name."""
    photos: Enrolment | None
    """What became of the photos that the sheet names for them, on the first row that has any."""


def enroll_roster(
    gallery: Gallery,
    enroller: Enroller,
    sheet: Path,
    cropped: bool,
    confirmed: bool,
    on_picture: Callable[[], None],
) -> list[RosterRow]:
    try:
        with sheet.open("rb") as file:
            content = file.read(MAX_SHEET_BYTES + 1)
    except OSError as error:
        raise LiveRecogError(f"Cannot read {sheet}: {error.strerror}. Check the path.") from None
    listings, beside = list_people(gallery, read_roster(content, str(sheet))), PhotosBeside(sheet)
    photos: dict[str, list[Path]] = {}
    first_rows: dict[str, int] = {}
    missing: dict[int, Enrolment] = {}
    for listing in listings:
        entry, name = listing.entry, listing.name
        if entry.photo and not listing.problem:
            try:
                found = beside.find(entry.photo)
            except LiveRecogError as error:
                missing[entry.row] = Enrolment(name, 0, (Note(entry.photo, str(error)),))
            else:
                photos.setdefault(name, []).extend(found)
                first_rows.setdefault(name, entry.row)
    enrolments = enroller.from_pictures(photos, cropped, confirmed, on_picture)
    by_row = missing | dict(zip(first_rows.values(), enrolments, strict=True))
    return [
        RosterRow(
            each.entry.row,
            each.name,
            each.outcome,
            each.problem,
            each.note,
            by_row.get(each.entry.row),
        )
        for each in listings
    ]
