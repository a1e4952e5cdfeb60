"""The visits command."""

from functools import partial
from itertools import groupby

from live_recog.cli import options
from live_recog.cli.outputs import write_sheet
from live_recog.cli.terminal import say


def visits(
    csv: options.Csv = None,
    force: options.Force = False,
    gallery: options.GalleryFile = None,
) -> None:
    """List recorded visits by day."""
    from enroll.visits import list_visits, write_csv

    opened = options.open_bare_gallery(gallery)
    recorded = list_visits(opened)
    if csv:
        write_sheet(csv, "visits", force, opened.path, partial(write_csv, recorded))
        return
    cameras = {visit.camera for visit in recorded} - {None}
    for day, of_day in groupby(recorded, lambda visit: visit.arrived.date()):
        print(f"{day:%Y-%m-%d, %A}")
        for visit in of_day:
            note = "  (last seen then: the program was cut off)" * (
                visit.cut_off and not visit.by_hand
            )
            note += "  (entered by hand)" * visit.by_hand
            where = f"  at {visit.camera}" if visit.camera and len(cameras) > 1 else ""
            left = f"{visit.departed:%H:%M:%S}" if visit.departed else "now"
            print(f"  {visit.arrived:%H:%M:%S} to {left:8}  {visit.name}{where}{note}")
    if not recorded:
        say(f"No visits are recorded in {opened.path}. Add --record-visits to run or kiosk.")
