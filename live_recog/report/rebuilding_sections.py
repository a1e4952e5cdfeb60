"""The sections on what a basis misses: rebuilding a picture, and telling faces from the rest."""

from collections.abc import Sequence

import numpy as np

from cascades.arrays import Array
from live_recog.eigenfaces import studies
from live_recog.eigenfaces.basis import Basis
from live_recog.eigenfaces.faceness import FAR_DISTANCE
from live_recog.eigenfaces.features import pixels
from live_recog.report import charts
from live_recog.report.figures import BLUE, GREY, Exhibit, Key, Section, Tile, face_tile, png
from live_recog.report.material import Material
from live_recog.report.probes import Probe, non_faces
from live_recog.report.strangers import Strangers, bases_of
from live_recog.report.wording import counted, joined, part_of

_RANKS = (0, 5, 10, 25, 50, 100, 200, 400, 800, 1600)
_FACE_TEST_RANK = 50
_MOST_NON_FACES = 6
_NEEDS_STRANGERS = (
    "This needs the face of someone who is not in the basis, and every stand-in looks like someone "
    "who is. Add more people."
)


def rebuilding(material: Material, strangers: Strangers, probes: Sequence[Probe]) -> Section:
    exhibits = [
        Exhibit(
            "Each caption gives the number of eigenfaces and the error: what they miss, where 1 is "
            "the picture's whole contrast. With 0 eigenfaces there is only the mean face. A low "
            "error does not show that a picture is a face."
        )
    ]
    if strangers.faces:
        note = "No snapshot of this person is used."
        exhibits += _rebuilt(strangers.faces[0], strangers.bases, note)
    else:
        exhibits.append(Exhibit(_NEEDS_STRANGERS))
    if probes:
        copies = np.zeros(len(material.rows), bool)
        for probe in probes:
            if probe.faces:
                copies |= material.same_sitting(probe.code)
        left_out = f"Left out, as from a probe's own sitting: {counted(int(copies.sum()), 'face')}."
        bases = bases_of(material, ~copies)
        for probe in probes:
            exhibits += _rebuilt(probe, bases, left_out if copies.any() else "")
    return Section("Rebuilding a picture that it has not seen", exhibits)


def _rebuilt(probe: Probe, bases: dict[str, Basis], note: str) -> list[Exhibit]:
    row = pixels(probe.crop)
    which = {0: "No face was found, so its middle is used.", 1: ""}.get(
        probe.faces, f"The largest of its {probe.faces} faces is used."
    )
    if probe.crop.std() < 1:  # of a grey level
        flat = "That is one flat shade, so there is nothing to rebuild."
        reading = joined(f"This is {probe.title}.", which, flat)
        return [Exhibit(reading, [Tile(png(probe.crop), "original")])]
    exhibits = []
    for made_of, basis in bases.items():
        available = len(basis.spread)
        ranks = [rank for rank in _RANKS if rank < available] + [available]
        errors = [studies.rms_error(basis, row, rank) for rank in ranks]
        pictures = studies.rebuilt_at(basis, row, ranks)
        reading = joined(
            f"This is {probe.title}, rebuilt from {made_of}.",
            note,
            which,
            f"The error is {errors[0]:.2f} with the mean face alone, and {errors[-1]:.2f} with "
            f"{counted(available, 'eigenface')}.",
        )
        tiles = [
            face_tile(picture, f"{rank}: error {error:.2f}")
            for rank, picture, error in zip(ranks, pictures, errors, strict=True)
        ]
        exhibits.append(Exhibit(reading, [face_tile(row, "original"), *tiles]))
    return exhibits


def face_or_not(material: Material, strangers: Strangers) -> Section:
    if not strangers.faces:
        return Section("Face or not", [Exhibit(_NEEDS_STRANGERS)])
    background, others = material.faces.model.background, non_faces()
    face_crops = np.array([probe.crop for probe in strangers.faces])
    other_crops = np.array([other.crop() for other in others])
    exhibits = [
        Exhibit(
            f"Each test sets {counted(len(face_crops), 'unseen face')} ({strangers.origin}) "
            f"against {len(others)} made-up non-faces, of which {_MOST_NON_FACES} are shown. What "
            "lies right of the threshold is stopped.",
            [Tile(png(crop), "non-face") for crop in other_crops[:_MOST_NON_FACES]],
        )
    ]
    for made_of, basis in strangers.bases.items():
        rank = min(_FACE_TEST_RANK, len(basis.spread))
        faces = studies.rms_error(basis, pixels(face_crops), rank)
        exhibits.append(
            _face_test(
                f"The classic test: the error with {counted(rank, 'eigenface')} of {made_of}. The "
                "threshold is set from the same unseen faces that it is tried on.",
                faces,
                studies.rms_error(basis, pixels(other_crops), rank),
                studies.face_threshold(faces),
                "error",
            )
        )
    exhibits.append(
        _face_test(
            "The distance from the texture of faces in general, with a fixed threshold. The app "
            "weighs it together with how well the landmarks fit.",
            background.distance(np.array([probe.code for probe in strangers.faces], np.float32)),
            background.distance(background.encode(others)),
            FAR_DISTANCE,
            "texture distance",
        )
    )
    return Section("Face or not", exhibits)


def _face_test(method: str, faces: Array, others: Array, line: float, across: str) -> Exhibit:
    kept, stopped = int(np.sum(faces <= line)), int(np.sum(others > line))
    return charts.histograms(
        f"{method} At {line:.2f} it keeps {part_of(kept, len(faces), 'unseen face')}, and stops "
        f"{part_of(stopped, len(others), 'non-face')}.",
        {Key("unseen faces", BLUE): faces, Key("non-faces", GREY): others},
        line,
        across,
    )
