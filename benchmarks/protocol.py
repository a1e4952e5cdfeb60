"""Scoring any recogniser on a set with a protocol.csv (path, person, role, half).

Each half of the people is enrolled in turn. Its probes are members, and all others are strangers.
This needs only the standard library, so that the peers' environment can import it.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.tally import percentages
from training.scoring_sets import CROPPED, read_protocol

SETS = ("nuaa", "gatech", "orl", "yale", "yaleb", "lfw")
ROOMS = ("room-day2", "room-day3", "cmu")
"""Sets in which members and strangers share one room."""


class Answer(NamedTuple):
    closest: str | None = None
    score: float = -math.inf
    named: bool = False


Recognise = Callable[[dict[str, list[Path]], list[Path], bool], list[Answer]]
"""Takes each person's photos, the probes, and whether they are tight crops."""


def galleries(
    folder: Path, size: int | None = None, shots: int | None = None
) -> list[dict[str, list[Path]]]:
    """The two halves, or up to nine galleries of `size` people, from their first `shots` photos."""
    halves: dict[str, dict[str, list[Path]]] = {}
    for row in read_protocol(folder):
        if row["role"] == "enroll":
            own = halves.setdefault(row["half"], {}).setdefault(row["person"], [])
            own += [folder / row["path"]] * (len(own) != shots)
    if size is None:
        return list(halves.values())
    everyone = sorted(person for half in halves.values() for person in half.items())
    return [dict(everyone[n : n + size]) for n in range(0, len(everyone) - size + 1, size)][:9]


def score(
    folder: Path, recognise: Recognise, size: int | None = None, shots: int | None = None
) -> dict[str, float]:
    probes = [row for row in read_protocol(folder) if row["role"] == "probe"]
    members: list[tuple[bool, Answer]] = []
    strangers: list[Answer] = []
    for gallery in galleries(folder, size, shots):
        answers = recognise(
            gallery, [folder / row["path"] for row in probes], folder.name in CROPPED
        )
        for row, answer in zip(probes, answers, strict=True):
            if row["person"] in gallery:
                members.append((answer.closest == row["person"], answer))
            else:
                strangers.append(answer)
    cut = sorted(answer.score for answer in strangers)[-1 - len(strangers) // 100]
    outcomes = {
        "found": [a.closest is not None for a in (*strangers, *(a for _, a in members))],
        "closest": [right for right, _ in members],
        "named": [right and answer.named for right, answer in members],
        "misnamed": [answer.named for answer in strangers],
        "named@1%": [right and answer.score > cut for right, answer in members],
    }
    return percentages(outcomes)
