"""Scoring any recogniser on a set with a protocol.csv (path, person, role, half).

Each half of the people is enrolled in turn. Its probes are members, and all others are strangers.
This needs only the standard library, so that the peers' environment can import it.
"""

import csv
import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SETS = ("nuaa", "gatech", "orl", "yale", "yaleb", "lfw")
CROPPED = {"yaleb"}


class Answer(NamedTuple):
    closest: str | None = None
    score: float = -math.inf
    named: bool = False


Recognise = Callable[[dict[str, list[Path]], list[Path], bool], list[Answer]]
"""Takes each person's photos, the probes, and whether they are tight crops."""


def read_protocol(folder: Path) -> list[dict[str, str]]:
    with (folder / "protocol.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def galleries(folder: Path, solo: bool = False) -> list[dict[str, list[Path]]]:
    """The two halves or, with `solo`, the first four people alone."""
    halves: dict[str, dict[str, list[Path]]] = {}
    for row in read_protocol(folder):
        if row["role"] == "enroll":
            halves.setdefault(row["half"], {}).setdefault(row["person"], []).append(
                folder / row["path"]
            )
    everyone = sorted(person for half in halves.values() for person in half.items())
    return [dict([person]) for person in everyone[:4]] if solo else list(halves.values())


def score(folder: Path, recognise: Recognise, solo: bool = False) -> dict[str, float]:
    probes = [row for row in read_protocol(folder) if row["role"] == "probe"]
    members: list[tuple[bool, Answer]] = []
    strangers: list[Answer] = []
    for gallery in galleries(folder, solo):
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
        "closest": [right for right, _ in members],
        "named": [right and answer.named for right, answer in members],
        "misnamed": [answer.named for answer in strangers],
        "named@1%": [right and answer.score > cut for right, answer in members],
    }
    return {name: round(100 * sum(hits) / len(hits), 1) for name, hits in outcomes.items()}
