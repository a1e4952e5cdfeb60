"""The sections on the basis itself: mean faces, eigenfaces, rebuilding, and face or not."""

import numpy as np

from live_recog.eigenfaces import studies
from live_recog.eigenfaces.faceness import FAR_DISTANCE
from live_recog.eigenfaces.features import pixels
from live_recog.recognition.reconstruction import as_picture
from live_recog.report.figures import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    Exhibit,
    Section,
    Tile,
    chart,
    face_tile,
    png,
)
from live_recog.report.material import FEW_FACES, Material
from live_recog.report.probes import non_faces

_MOST_TILES = 60
_SHEET_COLUMNS, _SHEET_ROWS = 20, 20
_RANKS = (5, 10, 25, 50, 100, 200, 400, 800, 1600)
_SHARES = (0.8, 0.9, 0.95, 0.99)


def mean_faces(material: Material) -> Section:
    rows, faces, side = material.rows, material.faces, material.crops.shape[1]
    shown = material.crops[:: -(-len(rows) // (_SHEET_COLUMNS * _SHEET_ROWS))]
    sheet = np.full((-(-len(shown) // _SHEET_COLUMNS), _SHEET_COLUMNS, side, side), 255, np.uint8)
    sheet.reshape(-1, side, side)[: len(shown)] = shown
    mean = material.basis.mean
    means = studies.person_means(rows, faces.people)[:_MOST_TILES]
    return Section(
        "The faces and their mean",
        [
            Exhibit(
                f"{len(shown)} of the {len(rows)} crops, person by person. Each is turned and "
                "scaled so that the eyes and mouth fall in one place. Look for any that is not a "
                "face.",
                chart=png(sheet.transpose(0, 2, 1, 3).reshape(-1, _SHEET_COLUMNS * side)),
            ),
            Exhibit(
                "The mean face holds what everyone shares. Taking it off leaves what is particular "
                "to one picture, and that remainder is what eigenfaces describe.",
                [
                    face_tile(rows[0], "a face"),
                    face_tile(mean, "the mean face"),
                    face_tile(rows[0] - mean, "the difference"),
                ],
            ),
            Exhibit(
                "Each person's own mean. A sharp one comes from snapshots that are alike, and a "
                "soft one from varied snapshots.",
                [face_tile(row, name) for row, name in zip(means, faces.names, strict=False)],
            ),
        ],
    )


def eigenfaces(material: Material) -> Section:
    basis = material.basis
    mixed = " With so few faces, faces in general are mixed in." * (len(material.rows) < FEW_FACES)
    leading = Exhibit(
        "The directions in which these faces differ most. Mid grey is no change. The first few "
        f"usually follow the light and the turn of the head, and later ones the features.{mixed}",
        [Tile(png(as_picture(row)), str(n)) for n, row in enumerate(basis.components[:20], 1)],
    )
    curves = {
        "singular values": studies.singular_share(basis),
        "variance": studies.variance_share(basis),
    }
    spectrum = Exhibit(
        "Left, how strong each eigenface is. Right, the running total. Variance counts the squares "
        "of the singular values, so it climbs much faster; the two are often confused.",
        table=[
            ["Eigenfaces needed to reach", *(f"{share:.0%}" for share in _SHARES)],
            *(
                [f"of the {name}", *(str(studies.rank_reaching(curve, share)) for share in _SHARES)]
                for name, curve in curves.items()
            ),
        ],
    )
    ranks = np.arange(1, len(basis.spread) + 1)
    with chart(spectrum, 3.3, 1, 2) as (left, right):
        left.semilogy(ranks, basis.spread * len(material.rows) ** 0.5, color=BLUE)
        left.yaxis.set_major_formatter("{x:g}")
        left.yaxis.set_minor_formatter("")
        left.set(xlabel="eigenface", ylabel="singular value")
        for (name, curve), colour in zip(curves.items(), (BLUE, GREEN), strict=True):
            right.plot(ranks, 100 * curve, color=colour, label=name)
        right.set(xlabel="eigenfaces", ylabel="cumulative share, %", ylim=(0, 101))
        right.legend(loc="lower right")
    return Section("Eigenfaces", [leading, spectrum])


def rebuilding(material: Material) -> Section:
    exhibits = []
    subjects = [(material.unseen[0], material.partial_basis)]
    for probe, basis in subjects + [(probe, material.basis) for probe in material.probes]:
        available, row = len(basis.spread), pixels(probe.crop)
        ranks = [rank for rank in _RANKS if rank < available] + [available]
        tiles = [
            face_tile(rebuilt, f"{rank}: error {studies.rms_error(basis, row, rank):.2f}")
            for rank, rebuilt in zip(ranks, studies.rebuilt_at(basis, row, ranks), strict=True)
        ]
        if probe not in material.probes:
            what = f"This is {probe.title}, rebuilt from a basis that holds no picture of them."
        else:
            what = f"This is {probe.title}." + " No face was found, so its middle is used." * (
                not probe.is_face
            )
        reading = (
            f"{what} Each caption gives the number of eigenfaces and what they miss, where 1 is "
            "the crop's whole contrast. Faces come back quickly; anything else is bent towards a "
            "face."
        )
        exhibits.append(Exhibit(reading, [face_tile(row, "original"), *tiles]))
    return Section("Rebuilding a face that it has not seen", exhibits)


def face_or_not(material: Material) -> Section:
    basis, others, background = material.partial_basis, non_faces(), material.faces.model.background
    rank = min(50, len(basis.spread))
    groups = {
        "enrolled faces": (
            material.crops[material.seen],
            material.faces.codes[material.seen],
            GREEN,
        ),
        "unseen faces": (
            np.array([probe.crop for probe in material.unseen]),
            np.array([probe.code for probe in material.unseen]),
            BLUE,
        ),
        "non-faces": (
            np.array([other.crop() for other in others]),
            background.encode(others),
            GREY,
        ),
    }
    errors = {
        name: studies.rms_error(basis, pixels(group[0]), rank) for name, group in groups.items()
    }
    distances = {name: background.distance(group[1]) for name, group in groups.items()}
    threshold = studies.face_threshold(errors["unseen faces"])
    stopped = np.mean(errors["non-faces"] > threshold)
    exhibit = Exhibit(
        "Faces lie near face space, and other things far from it. Left, the classic test: a line "
        f"that keeps 99% of unseen faces stops {stopped:.0%} of these "
        "made-up non-faces. Right, the texture distance that the live loop uses, together with how "
        "well the landmarks fit.",
        [Tile(png(other.crop()), "non-face") for other in others[:6]],
    )
    with chart(exhibit, 3.3, 1, 2) as axes:
        panels = (
            (errors, threshold, f"error from {rank} eigenfaces"),
            (distances, FAR_DISTANCE, "texture distance"),
        )
        for plot, (values, line, title) in zip(axes, panels, strict=True):
            bins = np.histogram_bin_edges(np.concatenate(list(values.values())).astype(float), 36)
            for name, own in values.items():
                shares = 100 * np.histogram(own, bins)[0] / len(own)
                plot.stairs(shares, bins, fill=True, alpha=0.55, color=groups[name][2], label=name)
            plot.axvline(line, color=AMBER, label="threshold")
            plot.set(xlabel=title, ylabel="% of the group")
        axes[0].legend()
    return Section("Face or not", [exhibit])
