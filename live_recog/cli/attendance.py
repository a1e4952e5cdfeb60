"""The attendance command."""

import json
from datetime import date, datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cascades.errors import LiveRecogError
from live_recog.cli import options
from live_recog.cli.outputs import write_sheet
from live_recog.cli.terminal import say

if TYPE_CHECKING:
    from enroll.attendance import Attendance


def attendance(
    day: Annotated[
        str | None, Option(metavar="DATE", help="As 2027-01-31. Default: today.")
    ] = None,
    since: Annotated[str | None, Option("--from", metavar="DATE", help="The first day.")] = None,
    until: Annotated[str | None, Option("--to", metavar="DATE", help="The last day.")] = None,
    csv: options.Csv = None,
    as_json: options.Json = False,
    force: options.Force = False,
    gallery: options.GalleryFile = None,
) -> None:
    """Show who came and who is absent, by group."""
    from enroll import attendance as record
    from enroll.visits import list_visits

    if (day and (since or until)) or (until and not since):
        raise LiveRecogError("Give --day, or --from with an optional --to.")
    first = _date(day or since) or date.today()
    last = _date(day or until) or max(first, date.today())
    opened = options.open_bare_gallery(gallery)
    people = record.attendance(opened, first, last)
    if csv:
        write_sheet(csv, "attendance", force, opened.path, partial(record.write_csv, people))
    if as_json:
        print(json.dumps([person.to_json() for person in people]))
    elif not csv:
        days = f"{first:%Y-%m-%d, %A}" if first == last else f"{first} to {last}"
        print(f"{days}: {sum(person.present for person in people)} of {len(people)} came.")
        counts = record.headcounts(people)
        for group, (came, size) in counts.items():
            print(f"\n{group or 'No group'}: {came} of {size}" if any(counts) else "")
            own = [person for person in people if person.group == group]
            for person in sorted(own, key=lambda person: not person.present):
                print(_line(person, "%H:%M" if first == last else "%Y-%m-%d %H:%M"))
    if not list_visits(opened, 1):
        say(f"No visits are recorded in {opened.path}. Add --record-visits to run or kiosk.")


def _date(typed: str | None) -> date | None:
    try:
        return datetime.strptime(typed, "%Y-%m-%d").date() if typed else None
    except ValueError:
        raise LiveRecogError(f"{typed} is not a date. Write it as 2027-01-31.") from None


def _line(person: Attendance, clock: str) -> str:
    times = "absent"
    if person.first_in:
        left = format(person.last_out, clock) if person.last_out else "..."
        times = f"{person.first_in:{clock}} to {left}"
    width = 2 * len(format(datetime.now(), clock)) + len(" to ")
    return f"  {times:{width}}  {person.name}" + f"  (ID {person.id})" * bool(person.id)
