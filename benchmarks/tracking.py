"""What the rules in `live_recog/tracking` are there for, in figures that do not depend on timing.

Run it with and without a rule. It gives names, wrong names, delays and the work that was done.
"""

import tempfile
from collections import Counter
from itertools import permutations
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks import accuracy, clips, one_room
from benchmarks.clips import pictures_of
from benchmarks.tally import data_folder, names_in
from cascades.arrays import Array
from live_recog import Session


def joined(data: Path, session: Session, video: Path) -> dict[str, float]:
    truth, analyser = clips.join(data, video), session.analyser
    detector = analyser.finder.detector
    with (
        patch.object(analyser, "measure", wraps=analyser.measure) as measure,
        patch.object(detector, "detect", wraps=detector.detect) as detect,
    ):
        shown = [result.faces for result in session.watch(video)]
    pairs = list(zip(truth, map(names_in, shown), strict=True))
    searched = sum(call.args[0].size / call.args[1] ** 2 for call in detect.call_args_list)
    return {
        "frames named": sum(person in names for person, names in pairs),
        "frames with a wrong name": sum(bool(names - {person}) for person, names in pairs),
        "tracks": len({face.track for faces in shown for face in faces}),
        "observations": sum(len(call.args[0]) for call in measure.call_args_list),
        "area searched, in smallest faces": round(searched),
    }


def dissolves(session: Session, stills: dict[str, Array]) -> Counter[str]:
    """From each person to each other one, in the same place, at six speeds."""
    tally: Counter[str] = Counter()
    for first, second in permutations(stills, 2):
        for length in (4, 7, 10, 25, 45, 120):
            shares = [0] * 30 + [*np.linspace(0, 1, length)] + [1] * 15
            frames = (cv2.addWeighted(stills[first], 1 - s, stills[second], s, 0) for s in shares)
            after = [names_in(result.faces) for result in session.watch(frames)][-16:]
            tally["frames that keep the old name"] += sum(first in names for names in after)
            tally["frames with the new name"] += sum(second in names for names in after)
    return tally


def _centred(clip: Path, session: Session) -> Array:
    """The first frame's face, in the middle of a small grey picture."""
    frame = next(pictures_of(clip))
    x, y, width, height = session.identify(frame)[0].box
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    return cv2.getRectSubPix(grey, (240, 200), (x + width / 2, y + height / 2))


def main() -> None:
    data = data_folder(__doc__)
    people = clips.clips_by_person(data)
    with tempfile.TemporaryDirectory() as scratch:
        session = clips.enroll_people(data, Path(scratch, "five.db"))
        print("joined clips:", joined(data, session, Path(scratch, "joined.mp4")))
        stills = {name: _centred(own[1], session) for name, own in people.items()}
        print("dissolves:", dict(dissolves(session, stills)))
    tally: Counter[str] = Counter()
    for own in people.values():
        tally.update(one_room.play(own[-1:], [clip for each in people.values() for clip in each]))
    print("one person enrolled:", dict(tally))
    print("another day:", dict(accuracy.visits(data / "nuaa")))


if __name__ == "__main__":
    main()
