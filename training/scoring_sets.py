"""The public sets that have a protocol.csv (path, person, role, half), and what may be fitted on.

This needs only the standard library, so that the peers' environment can import it.
"""

import csv
from pathlib import Path

FITTED = {name: name for name in ("nuaa", "gatech", "orl", "yaleb", "lfw", "cmu")} | {
    "room-day2": "nuaa",
    "room-day3": "nuaa",
}
"""The sets that the calibration is fitted on, and whose people each shows.

Yale is left out on purpose. Score it when a change is finished, and choose nothing by it.
"""

CROPPED = {"yaleb"}


def read_protocol(folder: Path) -> list[dict[str, str]]:
    with (folder / "protocol.csv").open(newline="") as file:
        return list(csv.DictReader(file))
