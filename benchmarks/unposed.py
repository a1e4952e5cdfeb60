"""People who do not pose: covered, blurred, far and turned faces, one photo each, and video."""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import accuracy, protocol
from benchmarks.peer_environment import ask_peers
from benchmarks.tally import percentages
from live_recog import Label

ENROLLED = {"F": "F-turning.mp4", "G": "G-grinning.mp4"}
CAST = {"F-G-leaning.mp4": ("F", "G"), "F-and-two-strangers.mp4": ("F", None, None)}
"""Who is in the other clips, from left to right."""


def clips(folder: Path, **settings: Any) -> dict[str, Counter[str]]:
    """Counts of frames, for each clip."""
    tallies: dict[str, Counter[str]] = {}
    gallery = {name: [folder / clip] for name, clip in ENROLLED.items()}
    with accuracy.enrolled(gallery, **settings) as session:
        tallies["snapshots"] = Counter({each.name: len(each.in_use) for each in session.people()})
        for clip, cast in ({clip: (name,) for name, clip in ENROLLED.items()} | CAST).items():
            tally, tracks = tallies.setdefault(clip, Counter()), set()
            for result in session.watch(folder / clip):
                faces = [face for face in result.faces if face.label is not Label.NOT_FACE]
                faces.sort(key=lambda face: face.box[0])
                tracks |= {face.track for face in faces}
                tally.update({"frames": 1, "all boxed": int(len(faces) == len(cast))})
                for face, person in zip(faces, cast, strict=False):
                    wrong = (
                        face.name != person if len(faces) == len(cast) else face.name not in cast
                    )
                    tally.update(["wrong name" if wrong else face.name] if face.name else [])
            tally["tracks"] = len(tracks)
    return tallies


def profiles_boxed(cmu: Path, **settings: Any) -> float:
    photos = [path for side in ("left", "right") for path in cmu.glob(f"*/{side}_*_open.png")]
    with accuracy.enrolled({}, **settings) as session:
        found = [session.identify(photo) for photo in photos]
    boxed = [any(face.label is not Label.NOT_FACE for face in faces) for faces in found]
    return percentages({"boxed": boxed})["boxed"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("altered", type=Path, nargs="*", help="further sets with a protocol.csv")
    parser.add_argument("--peers", action="store_true", help="also run dlib")
    options = parser.parse_args()
    data = options.data.absolute()
    runs = [(folder.absolute(), None) for folder in (*options.altered, data / "cmu-sunglasses")]
    runs += [(data / name, 1) for name in ("gatech", "nuaa", "lfw")]
    for folder, shots in runs:
        title = folder.name + ", one photo each" * bool(shots)
        print(title, protocol.score(folder, accuracy.recognise, shots=shots), flush=True)
        if options.peers:
            print(title, "dlib", ask_peers("dlib", folder, shots or 0), flush=True)
    yunet = {"yunet_model": data / "face_detection_yunet_2023mar.onnx"}
    for title, settings in (("cascade", {}), ("yunet", yunet)):
        recognise = partial(accuracy.recognise, **settings)
        print(title, "cmu-up", protocol.score(data / "cmu-up", recognise))
        print(title, "profiles boxed", profiles_boxed(data / "cmu", **settings))
        for clip, tally in clips(data / "unposed", **settings).items():
            print(title, clip, dict(tally))


if __name__ == "__main__":
    main()
