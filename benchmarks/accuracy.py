"""Accuracy on the six scoring sets, beside the peers; then on video, and face or not."""

import argparse
import hashlib
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks import protocol
from benchmarks.peer_environment import ask_peers
from benchmarks.protocol import Answer
from benchmarks.tally import names_in, tally_visit
from cascades.arrays import Array
from cascades.threads import in_parallel
from enroll.photos import read_photo
from live_recog import Session, open_gallery
from live_recog.results import Observation

_OBSERVED: dict[tuple[bool, Path | None], dict[Path, list[Observation]]] = {}
_ENROLLED: dict[tuple, list] = {}


@contextmanager
def enrolled(
    gallery: dict[str, list[Path]], cropped: bool = False, **settings: Any
) -> Iterator[Session]:
    with tempfile.TemporaryDirectory() as scratch:
        session = open_gallery(Path(scratch, "gallery.db"), **settings)
        search = session.analyser.real_faces

        def remembered(grey: Array, cropped: bool) -> list:
            """Many galleries are made from the same photos."""
            key = (hashlib.sha256(grey).digest(), grey.shape, cropped, str(settings))
            if key not in _ENROLLED:
                _ENROLLED[key] = search(grey, cropped)
            return _ENROLLED[key]

        with patch.object(session.analyser, "real_faces", remembered):
            session.enroller.from_pictures(gallery, cropped, False, lambda: None)
        yield session


def recognise(
    gallery: dict[str, list[Path]], probes: list[Path], cropped: bool, **settings: Any
) -> list[Answer]:
    """What is in a probe does not depend on the gallery, so each is analysed only once."""
    seen, answers = _OBSERVED.setdefault((cropped, settings.get("yunet_model")), {}), []
    with enrolled(gallery, cropped, **settings) as session:
        new = [probe for probe in probes if probe not in seen]
        found = in_parallel(lambda path: session.analyser.analyse(read_photo(path), cropped), new)
        seen.update(zip(new, found, strict=True))
        recogniser = session.refitter.fresh()
    for probe in probes:
        face = next((f for f in recogniser.label(seen[probe]) if f.score is not None), None)
        answers.append(Answer(face.closest, face.score, bool(face.name)) if face else Answer())
    return answers


def visits(nuaa: Path) -> Counter[str]:
    """Plays each day that was not enrolled from as a folder source, against each half."""
    probes = [row for row in protocol.read_protocol(nuaa) if row["role"] == "probe"]
    tally: Counter[str] = Counter()
    for gallery in protocol.galleries(nuaa):
        with enrolled(gallery) as session:
            for day in sorted({(nuaa / row["path"]).parent for row in probes}):
                person = day.parent.name
                frames = (names_in(result.faces) for result in session.watch(day))
                tally.update(tally_visit(frames, person, person in gallery))
    return tally


def false_faces(scenes: list[Path], session: Session) -> Counter[str]:
    return Counter(face.label.value for path in scenes for face in session.identify(path))


def real_faces_kept(data: Path, session: Session) -> tuple[int, int]:
    """Of the photos in which the detector finds anything, how many keep a face."""
    kept = []
    for name in set(protocol.SETS) - protocol.CROPPED:
        for row in protocol.read_protocol(data / name):
            if observations := session.analyser.analyse(read_photo(data / name / row["path"])):
                kept.append(any(observation.is_face for observation in observations))
    return sum(kept), len(kept)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", action="store_true", help="also run them: about 15 minutes")
    options = parser.parse_args()
    data = options.data.absolute()
    variants = {
        "live-recog": {},
        "--detector yunet": {"yunet_model": data / "face_detection_yunet_2023mar.onnx"},
        "--features pixels": {"features": "pixels"},
    }
    for title, settings in variants.items():
        for name in protocol.SETS + protocol.ROOMS * ("features" in settings):
            print(
                title, name, protocol.score(data / name, partial(recognise, **settings)), flush=True
            )
    for name in protocol.SETS[:3]:
        print("one person", name, protocol.score(data / name, recognise, size=1), flush=True)
    for name in protocol.ROOMS:
        for run in ({"size": 1}, {"size": 2}, {"shots": 1}):
            print(name, run, protocol.score(data / name, recognise, **run), flush=True)
    print(dict(visits(data / "nuaa")))
    with enrolled(protocol.galleries(data / "lfw")[0]) as session:
        scenes = sorted((data / "nonfaces").glob("*.jpg"))
        for title, part in (("all", scenes), ("unseen in training", scenes[1::2])):
            print(f"scenes with no face, {title}:", dict(false_faces(part, session)))
        print("real faces kept, of detected:", real_faces_kept(data, session))
    if options.peers:
        for peer, sets in ask_peers("accuracy", data).items():
            for name, figures in sets.items():
                print(peer, name, figures)


if __name__ == "__main__":
    main()
