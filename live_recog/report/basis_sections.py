"""The sections on the basis itself: the mean face, the eigenfaces and their spectrum."""

import numpy as np

from live_recog.eigenfaces import studies
from live_recog.eigenfaces.basis import Basis
from live_recog.recognition.reconstruction import as_picture, eigenfaces_over_background
from live_recog.report import charts
from live_recog.report.figures import BLUE, GREEN, Exhibit, Key, Section, Tile, face_tile, png
from live_recog.report.material import FEW_FACES, Material
from live_recog.report.wording import counted, isolated, joined, part_of, percent

_SHEET_PEOPLE, _SHEET_FACES = 200, 400
_MOST_MEANS = 60
_MOST_EIGENFACES = 20
_SHARES = (0.8, 0.9, 0.95, 0.99)


def mean_faces(material: Material) -> Section:
    shown = material.plotted(_SHEET_PEOPLE, _SHEET_FACES)
    sheet = Exhibit(
        joined(
            f"{counted(len(shown.rows), 'crop')}. A crop is a face that is turned and scaled by "
            "its landmarks. Look for any that is crooked or is not a face.",
            shown.note,
        ),
        thumbnails=[
            Tile(png(material.crops[row]), shown.names[person])
            for row, person in zip(shown.rows, shown.people, strict=True)
        ],
    )
    face, mean = material.rows[shown.rows[0]], material.basis.mean
    difference = Exhibit(
        f"The mean of your {counted(len(material.rows), 'face')}, with nothing mixed in. Taking it "
        f"from a snapshot of {isolated(shown.names[0])} leaves the difference, which is what "
        "eigenfaces describe. Mid grey is no difference.",
        [
            face_tile(face, "a face"),
            face_tile(mean, "the mean face"),
            face_tile(face - mean, "the difference"),
        ],
    )
    shown = material.plotted(_MOST_MEANS)
    means = studies.person_means(material.rows[shown.rows], shown.people)
    each = Exhibit(
        joined("Each person's own mean. Blur shows where their snapshots differ.", shown.note),
        [face_tile(row, name) for row, name in zip(means, shown.names, strict=True)],
    )
    return Section("The faces and their mean", [sheet, difference, each])


def eigenfaces(material: Material) -> Section:
    basis, faces = material.basis, counted(len(material.rows), "face")
    if len(basis.spread):
        tiles = _eigenface_tiles(basis)
        leading = Exhibit(
            f"The directions in which your {faces} differ most, with nothing mixed in. Mid grey is "
            f"no change. Shown: {part_of(len(tiles), len(basis.spread), 'eigenface')}, with "
            f"{percent(studies.variance_share(basis)[len(tiles) - 1])} of the variance.",
            tiles,
        )
        exhibits = [leading, *_spectrum(basis, len(material.rows))]
    else:
        exhibits = [Exhibit("Eigenfaces of your own need at least two different pictures.")]
    if len(material.rows) < FEW_FACES:
        mixed = eigenfaces_over_background(material.rows, material.faces.model)
        tiles = _eigenface_tiles(mixed)
        reading = (
            f"For comparison, the first {len(tiles)} eigenfaces of your {faces} mixed with faces "
            "in general. Wherever this page uses such a mixture, it says so."
        )
        exhibits.append(Exhibit(reading, tiles))
    return Section("Eigenfaces", exhibits)


def _eigenface_tiles(basis: Basis) -> list[Tile]:
    leading = basis.components[:_MOST_EIGENFACES]
    return [Tile(png(as_picture(row)), str(number)) for number, row in enumerate(leading, 1)]


def _spectrum(basis: Basis, faces: int) -> list[Exhibit]:
    ranks, singular = np.arange(1, len(basis.spread) + 1), basis.spread * faces**0.5
    strengths = charts.curves(
        joined(
            f"How strong each eigenface is. The first singular value is {singular[0]:.1f}.",
            f"The last is {singular[-1]:.1f}." if len(singular) > 1 else "",
        ),
        {Key("singular values", BLUE): (ranks, singular)},
        "eigenface",
        "singular value",
        None,
    )
    plain, squared = studies.singular_share(basis), studies.variance_share(basis)
    shares = {Key("singular values", BLUE): plain, Key("variance", GREEN): squared}
    totals = charts.curves(
        "The running total. Variance counts the squares of the singular values. The first "
        f"eigenface has {percent(squared[0])} of the variance, and {percent(plain[0])} of the "
        "singular values.",
        {key: (ranks, 100 * curve) for key, curve in shares.items()},
        "eigenfaces",
        "cumulative share, %",
        100,
    )
    needed = [
        [key.label, *(str(studies.rank_reaching(curve, share)) for share in _SHARES)]
        for key, curve in shares.items()
    ]
    table = Exhibit(
        "How many of your eigenfaces it takes to reach each share.",
        table=[["Share of the", *map(percent, _SHARES)], *needed],
    )
    return [strengths, totals, table]
