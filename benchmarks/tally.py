"""Counting right and wrong names. It needs only the standard library, for the peers' sake."""

import argparse
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path


def data_folder(description: str | None) -> Path:
    """The command line of a benchmark that takes only the folder of data sets."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    return parser.parse_args().data.absolute()


def names_in(faces: Iterable) -> set[str]:
    return {face.name for face in faces if face.name}


def tally_visit(frames: Iterable[set[str]], person: str, is_member: bool) -> Counter[str]:
    """`frames` are the names shown on each frame of one person's visit."""
    frames, kind = list(frames), "member" if is_member else "stranger"
    right, wrong = sum(person in n for n in frames), sum(bool(n - {person}) for n in frames)
    counts = {f"{kind} visits": 1, f"{kind} frames": len(frames), "frames named": right}
    return Counter(counts | {"visits named": int(right > 0), "frames with a wrong name": wrong})


def percentages(outcomes: Mapping[str, Sequence[float]], digits: int = 1) -> dict[str, float]:
    return {name: round(100 * sum(hits) / len(hits), digits) for name, hits in outcomes.items()}
