"""Signs of life through the whole product, on what the fit did not see: other people, and pictures
that stay in view for long. `python -m training.liveness` gives the figures for the prints.
"""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from benchmarks.tally import data_folder
from live_recog import Session, open_gallery
from training.held_pictures import held_picture
from training.teacher import read_grey

_POSTER_S, _HELD_S = 300, 30


def first_signs_s(session: Session, source: Path | Iterable, fps: float = 10) -> list[float]:
    """For each track that shows one, how long after the start."""
    first: dict[int | None, float] = {}
    for result in session.watch(source, fps):
        for face in result.faces:
            if face.live:
                first.setdefault(face.track, round(result.frame.time_s, 2))
    return list(first.values())


def noisy_room(photo: np.ndarray, noise: float, rng: np.random.Generator) -> Iterable:
    for _ in range(10 * _POSTER_S):
        grain = rng.standard_normal(photo.shape, np.float32) * noise
        yield (photo + grain).clip(0, 255).astype(np.uint8)


def main() -> None:
    data, rng = data_folder(__doc__), np.random.default_rng(1)
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        session = open_gallery(Path(scratch, "nobody.db"))
    clips = [min(first_signs_s(session, clip), default=99) for clip in data.glob("clips/?/*")]
    print(f"clips: first sign after {np.median(clips):.2f} s, and {max(clips)} s at worst")
    for clip in sorted(data.glob("unposed/*.mp4")):
        print(f"{clip.stem}: {first_signs_s(session, clip)}")
    photos = [
        cv2.resize(read_grey(min(each.iterdir())), (320, 240))
        for each in sorted(data.glob("gatech/s*"))
    ]
    posters = [
        bool(first_signs_s(session, noisy_room(photo, noise, rng)))
        for photo, noise in zip(photos, (2, 4, 6, 9, 12, 16), strict=False)
    ]
    print(f"posters in a noisy room, {_POSTER_S} s each: {sum(posters)} of {len(posters)} passed")
    held = [
        bool(first_signs_s(session, held_picture(photo, face.pose, 5 * _HELD_S, rng), 5))
        for photo in photos * 2
        for face in session.analyser.finder.find(photo)[:1]
    ]
    print(f"simulated pictures, {_HELD_S} s each: {sum(held)} of {len(held)} passed")


if __name__ == "__main__":
    main()
