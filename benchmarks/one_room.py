"""One or two people enrol in one sitting, and strangers then come before the same camera and light.

This is both the commonest use and the likeliest to give a wrong name.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks import accuracy, clips
from benchmarks.tally import data_folder, names_in, percentages, tally_visit
from cascades.arrays import Array
from enroll.photos import read_photo
from live_recog.recognition.analyser import FaceAnalyser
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
            if [clip] != gallery.get(person):
                frames = (names_in(result.faces) for result in session.watch(clip))
                tally.update(tally_visit(frames, person, person in gallery))
    return tally


def in_one_light(yaleb: Path, degrees: tuple[int, int], size: int) -> dict[str, float]:
    """Everyone enrols in turn, `size` at a time, from two thirds of their photos in that light."""
    analyser, members, strangers = FaceAnalyser(shipped_model()), [], []
    for side in "+-":
        faces = {
            folder.name: _lit_from(folder, side, degrees, analyser)
            for folder in sorted(yaleb.glob("yale*"))
        }
        for start in range(0, len(faces), size):
            names = list(faces)[start : start + size]
            own = [np.delete(faces[name], np.s_[1::3], axis=0) for name in names]
            recogniser = Recogniser.fit(
                analyser.model, names, [len(codes) for codes in own], np.vstack(own)
            )
            for name, codes in faces.items():
                given = [
                    each.name for each in recogniser.decide(codes[1::3] if name in names else codes)
                ]
                if name in names:
                    members += [label == name for label in given]
                else:
                    strangers += map(bool, given)
    return percentages({"named": members, "misnamed": strangers}, 2)


def _lit_from(folder: Path, side: str, degrees: tuple[int, int], analyser: FaceAnalyser) -> Array:
    codes = []
    for path in sorted(folder.glob(f"*A{side}*.jpg")):
        azimuth, elevation = map(int, re.findall(r"[+-](\d+)", path.name))
        if degrees[0] <= azimuth <= degrees[1] and elevation <= 45:
            codes += [
                observation.code
                for observation in analyser.analyse(read_photo(path), True)
                if observation.is_face
            ]
    return np.array(codes)


def main() -> None:
    data = data_folder(__doc__)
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
