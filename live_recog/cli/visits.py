"""The visits command."""

import sys
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Option

from live_recog.cli import options
from live_recog.cli.outputs import Output
from live_recog.cli.terminal import count, say


def visits(
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write them for a spreadsheet.")
    ] = None,
    force: options.Force = False,
    gallery: options.GalleryFile = None,
) -> None:
    """List recorded visits by day."""
    from enroll.visits import list_visits, write_csv

    opened = options.open_bare_gallery(gallery)
    recorded = list_visits(opened)
    if str(csv) == "-":
        write_csv(recorded, sys.stdout)
        return
    if csv:
        with (
            Output(csv, "visits", force, opened.path).draft() as draft,
            draft.open("a", encoding="utf-8-sig", newline="") as file,
        ):
            write_csv(recorded, file)
        say(f"Wrote {count(len(recorded), 'visit')} to {csv}.")
        return
    for day, of_day in groupby(recorded, lambda visit: visit.arrived.date()):
        print(f"{day:%Y-%m-%d, %A}")
        for visit in of_day:
            note = "  (last seen then: the program was cut off)" * visit.cut_off
            left = f"{visit.departed:%H:%M:%S}" if visit.departed else "now"
            print(f"  {visit.arrived:%H:%M:%S} to {left:8}  {visit.name}{note}")
    if not recorded:
        say(f"No visits are recorded in {opened.path}. Add --record-visits to run or kiosk.")
