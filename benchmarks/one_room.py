"""One or two people enrol in one sitting, and strangers then come before the same camera and light.

This is both the commonest use and the likeliest to give a wrong name.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks import accuracy, clips
from cascades.arrays import Array
from enroll.photos import read_photo
from live_recog.looking import Looker
from live_recog.recognition.model import shipped_model
from live_recog.recognition.recogniser import Recogniser

LIGHTS = {"front": (0, 10), "side": (15, 35), "far side": (35, 70)}
"""Degrees to one side."""


def play(enrolled: Iterable[Path], played: Iterable[Path]) -> Counter[str]:
    """Enrols each clip as the person whose folder it is in, and plays the others."""
    gallery = {clip.parent.name: [clip] for clip in enrolled}
    tally: Counter[str] = Counter()
    with accuracy.enrolled(gallery) as session:
        for clip in played:
            person = clip.parent.name
            if [clip] == gallery.get(person):
                continue
            found = [{face.name for face in r.faces if face.name} for r in session.watch(clip)]
            kind = "member" if person in gallery else "stranger"
            tally[f"{kind} clips"] += 1
            tally[f"{kind} frames"] += len(found)
            tally["member frames named"] += sum(person in names for names in found)
            tally["frames with a wrong name"] += sum(bool(names - {person}) for names in found)
    return tally


def in_one_light(yaleb: Path, degrees: tuple[int, int], size: int) -> dict[str, float]:
    """Everyone enrols in turn, `size` at a time, from two thirds of their photos in that light."""
    looker, members, strangers = Looker(shipped_model()), [], []
    for side in "+-":
        faces = {
            folder.name: _lit_from(folder, side, degrees, looker)
            for folder in sorted(yaleb.glob("yale*"))
        }
        for start in range(0, len(faces), size):
            names = list(faces)[start : start + size]
            own = [np.delete(faces[name], np.s_[1::3], axis=0) for name in names]
            recogniser = Recogniser.fit(
                looker.model, names, [len(codes) for codes in own], np.vstack(own)
            )
            for name, codes in faces.items():
                given = [
                    each.name for each in recogniser.decide(codes[1::3] if name in names else codes)
                ]
                if name in names:
                    members += [label == name for label in given]
                else:
                    strangers += map(bool, given)
    outcomes = {"named": members, "misnamed": strangers}
    return {name: round(100 * sum(hits) / len(hits), 2) for name, hits in outcomes.items()}


def _lit_from(folder: Path, side: str, degrees: tuple[int, int], looker: Looker) -> Array:
    codes = []
    for path in sorted(folder.glob(f"*A{side}*.jpg")):
        azimuth, elevation = map(int, re.findall(r"[+-](\d+)", path.name))
        if degrees[0] <= azimuth <= degrees[1] and elevation <= 45:
            codes += [look.code for look in looker.looks(read_photo(path), True) if look.is_face]
    return np.array(codes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    people = clips.clips_by_person(data).values()
    every = [clip for own in people for clip in own]
    for title, galleries in (
        ("one person, from each clip", combinations(every, 1)),
        ("two people, from their first clips", combinations([own[0] for own in people], 2)),
    ):
        tally: Counter[str] = Counter()
        for gallery in galleries:
            tally.update(play(gallery, every))
        print(title, dict(tally), flush=True)
    for title, degrees in LIGHTS.items():
        for size in (1, 2):
            print(f"yaleb, {title} light, {size}:", in_one_light(data / "yaleb", degrees, size))


if __name__ == "__main__":
    main()
