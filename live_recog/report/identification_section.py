"""The section that sets the classic method beside the default one."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from cascades.arrays import Array
from live_recog.eigenfaces import studies
from live_recog.eigenfaces.basis import fit_basis
from live_recog.recognition.evaluation import Evaluation, evaluate, held_out_folds
from live_recog.report import charts
from live_recog.report.figures import (
    BLUE,
    GREEN,
    GREY,
    Exhibit,
    Key,
    Matrix,
    Section,
    heat_map,
    numbered,
)
from live_recog.report.material import Material
from live_recog.report.signature_section import MATRIX_PEOPLE
from live_recog.report.wording import counted, joined, part_of, percent

_RANKS = (1, 2, 3, 5, 10, 20, 40, 80, 150)
_NEIGHBOURS = {1: Key("pixels, nearest neighbour", BLUE), 5: Key("pixels, vote of 5", GREY)}
_MOST_MIX_UPS = 10


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Both methods, tested on the same folds."""

    default: Evaluation
    ranks: Array
    """The numbers of eigenfaces that were tried. Every fold's basis has that many."""
    right_on_pixels: dict[int, Array]
    """By the number of neighbours that vote, how many snapshots are right at each rank."""

    @classmethod
    def of(cls, material: Material) -> Accuracy:
        rows, people, folds = material.rows, material.faces.people, held_out_folds(material.faces)
        tests = [folds == fold for fold in np.unique(folds[folds >= 0])]
        bases = [fit_basis(rows[~out], max(_RANKS)) for out in tests]
        ranks = np.unique(np.minimum(_RANKS, min((len(own.spread) for own in bases), default=0)))
        right = {k: np.zeros(len(ranks), int) for k in _NEIGHBOURS}
        for out, basis in zip(tests, bases, strict=True):
            known, tested = (rows[~out], people[~out]), (rows[out], people[out])
            for k in right:
                shares = studies.accuracy_by_rank(basis, known, tested, ranks, k)
                right[k] += np.rint(shares * out.sum()).astype(int)
        return cls(evaluate(material.faces), ranks, right)


def identification(material: Material, accuracy: Accuracy) -> Section:
    faces, found = material.faces, accuracy.default
    exhibits = [_scores(found, faces.strictness)] if found.members or found.strangers else []
    if not found.members or len(faces.names) < 2:
        needs = "Measuring accuracy needs two people, and snapshots of one from two sittings."
        return Section("Identification", [Exhibit(needs), *exhibits])
    untested = len(faces.names) - len({trial.person for trial in found.members})
    how = joined(
        f"Tested: {part_of(len(found.members), len(faces.people), 'snapshot')}, each against a "
        "gallery without its own sitting.",
        f"Not tested, for want of a second sitting: {counted(untested, 'person')}."
        if untested
        else "",
    )
    exhibits = [Exhibit(how), _by_rank(accuracy), *exhibits, _confusion(material, found)]
    return Section("Identification", [*exhibits, _mix_ups(found)])


def _by_rank(accuracy: Accuracy) -> Exhibit:
    found, ranks, right = accuracy.default, accuracy.ranks, accuracy.right_on_pixels
    tested, best = len(found.members), int(right[1].argmax())
    default = sum(trial.closest == trial.person for trial in found.members)
    lines = {key: (ranks, 100 * right[k] / tested) for k, key in _NEIGHBOURS.items()}
    lines[Key("default method", GREEN)] = ranks[[0, -1]], np.full(2, 100 * default / tested)
    return charts.curves(
        "How often the closest person is the right one. The nearest neighbour on pixels is right "
        f"for at best {right[1][best]:,} of {tested:,} ({percent(right[1][best] / tested)}), with "
        f"{counted(ranks[best], 'eigenface')}. The default method is right for {default:,} "
        f"({percent(default / tested)}).",
        lines,
        "eigenfaces",
        "right, %",
        100,
    )


def _confusion(material: Material, found: Evaluation) -> Exhibit:
    shown = material.plotted(MATRIX_PEOPLE)
    index, others = {name: n for n, name in enumerate(shown.names)}, len(shown.names)
    truth, guesses = np.array(
        [[index.get(name, others) for name in (t.person, t.closest or "")] for t in found.members]
    ).T
    key = numbered(shown.names)
    rows = [str(each.number) for each in key]
    columns = rows + ["+"] * (others < len(material.faces.names))
    counts = studies.confusion_matrix(truth, guesses, others + 1)[:others, : len(columns)]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    # The scale starts well off white, so that a single mix-up among many snapshots shows.
    image = heat_map(np.where(counts, 0.25 + 0.75 * shares, 0), "Blues")
    return Exhibit(
        joined(
            "Whom the default method finds closest, before it decides whether to give a name. Rows "
            "are the true people and columns the closest. Darker is a larger share of the row, and "
            "an empty row was not tested.",
            "The last column is everyone who is not plotted." * (columns != rows),
            shown.note,
        ),
        matrix=Matrix(image, rows, columns),
        key=key,
    )


def _mix_ups(found: Evaluation) -> Exhibit:
    pairs = Counter((t.person, t.closest or "") for t in found.members if t.closest != t.person)
    wrong = part_of(pairs.total(), len(found.members), "snapshot")
    rows = [[*pair, str(count)] for pair, count in pairs.most_common(_MOST_MIX_UPS)]
    return Exhibit(
        joined(
            f"Over everyone who was tested, the closest person is someone else for {wrong}.",
            f"Shown: the commonest {len(rows)} of {len(pairs)} pairs." * (len(rows) < len(pairs)),
        ),
        table=[["True person", "Closest", "Snapshots"], *rows] if rows else (),
    )


def _scores(found: Evaluation, strictness: float) -> Exhibit:
    groups = {Key("enrolled people", GREEN): found.members, Key("strangers", GREY): found.strangers}
    members = (
        f"Snapshots of enrolled people that get a name: {found.named} of {len(found.members)} the "
        f"right one, and {found.wrongly_named} a wrong one."
    )
    strangers = (
        "Snapshots that are named when their person is taken out of the gallery, to play a "
        f"stranger: {found.strangers_named} of {len(found.strangers)}."
    )
    return charts.histograms(
        joined(
            f"A name needs a score right of the threshold, set by a strictness of {strictness:g}%.",
            members if found.members else "Scores of enrolled people need a second sitting.",
            strangers if found.strangers else "Scores of strangers need a second person.",
        ),
        {key: np.array([t.score for t in trials]) for key, trials in groups.items() if trials},
        found.threshold,
        "score, in log odds",
    )
