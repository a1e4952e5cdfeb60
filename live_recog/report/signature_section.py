"""The section on how people differ: their coefficients, and the correlations between snapshots."""

import numpy as np

from live_recog.eigenfaces import studies
from live_recog.report.figures import Bars, Exhibit, Matrix, Section, heat_map, numbered
from live_recog.report.material import Material
from live_recog.report.wording import counted, joined

MATRIX_PEOPLE = 25
"""With more, their numbers would not fit along a matrix on a phone."""

_MOST_SIGNATURES, _BARS = 40, 20
_MATRIX_FACES = 400


def signatures(material: Material) -> Section:
    return Section("Signatures", [_bars(material), _correlations(material)])


def _bars(material: Material) -> Exhibit:
    basis, shown = material.basis, material.plotted(_MOST_SIGNATURES)
    if len(material.faces.names) < 2 or not len(basis.spread):
        return Exhibit("A signature is how one person differs from the rest, so it needs two.")
    means = studies.person_means(material.rows[shown.rows], shown.people)
    heights = basis.project(means, _BARS) / basis.spread[:_BARS]
    reach = max(float(np.abs(heights).max()), 1e-6)
    return Exhibit(
        joined(
            "How much of each eigenface is in each person's mean face, for the first "
            f"{counted(heights.shape[1], 'eigenface')}. The longest bar, in standard deviations, "
            f"is {reach:.1f}.",
            shown.note,
        ),
        bars=[
            Bars(name, (own / reach).tolist())
            for name, own in zip(shown.names, heights, strict=True)
        ],
    )


def _correlations(material: Material) -> Exhibit:
    shown = material.plotted(MATRIX_PEOPLE, _MATRIX_FACES)
    # Two faces are exact opposites about their own mean, whoever they show.
    if len(material.basis.spread) < 2 or len(shown.rows) < 2:
        return Exhibit("Correlations need three different pictures, and two of them plotted.")
    values = studies.correlations(material.rows[shown.rows] - material.basis.mean)
    sittings, one_person = material.sittings[shown.rows], shown.people[:, None] == shown.people
    pairs = {
        "one person's different sittings": one_person & (sittings[:, None] != sittings),
        "different people": ~one_person,
    }
    means = [
        f"Between {between} the mean is {values[chosen].mean():z.2f}."
        for between, chosen in pairs.items()
        if chosen.any()
    ]
    # Every person gets a band of one width, so that their numbers are evenly spaced.
    counts = np.bincount(shown.people)[:, None]
    within = (np.arange(counts.max()) * counts) // counts.max()
    bands = (np.cumsum(counts)[:, None] - counts + within).ravel()
    key = numbered(shown.names)
    numbers = [str(each.number) for each in key]
    return Exhibit(
        joined(
            "The correlation between every two snapshots, once the mean face is off. Red is 1, "
            "white 0 and blue \N{MINUS SIGN}1. Each person has one square on the diagonal.",
            *means,
            shown.note,
        ),
        matrix=Matrix(heat_map((values[np.ix_(bands, bands)] + 1) / 2, "RdBu_r"), numbers, numbers),
        key=key,
    )
