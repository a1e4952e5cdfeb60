"""The section that sets the classic method beside the default one."""

import numpy as np

from live_recog.eigenfaces import studies
from live_recog.recognition.evaluation import Evaluation, evaluate, held_out_folds
from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.report.figures import AMBER, BLUE, GREEN, GREY, Exhibit, Section, chart, short
from live_recog.report.material import Material, basis_of

_RANKS = (1, 2, 3, 5, 10, 20, 40, 80, 150)
_NEIGHBOURS = {1: ("nearest neighbour", BLUE), 5: ("5 nearest neighbours", GREY)}


def identification(material: Material) -> Section:
    faces = material.faces
    found = evaluate(faces)
    exhibits = [_scores(found, faces.strictness)] if found.members or found.strangers else []
    if found.members and len(faces.names) > 1:
        exhibits = [_accuracy(material, found), _confusion(faces, found), *exhibits]
    else:
        needs = "Measuring accuracy needs two people, and snapshots from more than one sitting."
        exhibits.insert(0, Exhibit(needs))
    return Section("Identification", exhibits)


def _accuracy(material: Material, found: Evaluation) -> Exhibit:
    rows, people, folds = material.rows, material.faces.people, held_out_folds(material.faces)
    ranks = [rank for rank in _RANKS if rank <= len(material.basis.spread)]
    right = {k: np.zeros(len(ranks)) for k in _NEIGHBOURS}
    for fold in np.unique(folds[folds >= 0]):
        out = folds == fold
        basis, known, tested = (
            basis_of(rows[~out], material.faces.model),
            (rows[~out], people[~out]),
            (rows[out], people[out]),
        )
        for k in right:
            right[k] += out.sum() * studies.accuracy_by_rank(basis, known, tested, ranks, k)
    default = np.mean([trial.closest == trial.person for trial in found.members])
    exhibit = Exhibit(
        f"How often the closest person is the right one, over {len(found.members)} snapshots, each "
        "tested without itself or its near-copies. The classic method levels off after a few dozen "
        f"eigenfaces. The default method reaches {default:.1%}."
    )
    with chart(exhibit, 3.3) as plot:
        for k, (name, colour) in _NEIGHBOURS.items():
            plot.plot(
                ranks,
                100 * right[k] / np.sum(folds >= 0),
                "o-",
                color=colour,
                label=f"pixels, {name}",
            )
        plot.axhline(100 * default, color=GREEN, label="default method")
        plot.set(xlabel="eigenfaces", ylabel="right, %", ylim=(0, 103))
        plot.legend(loc="lower right")
    return exhibit


def _confusion(faces: LabelledFaces, found: Evaluation) -> Exhibit:
    index = {name: person for person, name in enumerate(faces.names)}
    truth, guesses = np.array([(index[t.person], index[t.closest]) for t in found.members]).T
    exhibit = Exhibit(
        "Whom the default method finds closest, before it decides whether to give a name. Anything "
        "off the diagonal is a mix-up. An empty row is a person who could not be tested."
    )
    step = len(index) // 50 + 1
    with chart(exhibit, 7 if len(index) > 8 else 4) as plot:
        counts = np.ma.masked_equal(studies.confusion_matrix(truth, guesses, len(index)), 0)
        image = plot.imshow(counts, cmap="viridis_r", vmin=0, interpolation="none")
        plot.figure.colorbar(image, shrink=0.7, label="snapshots")
        ticks = range(0, len(index), step), short(faces.names[::step])
        plot.set_xticks(*ticks, rotation=90, fontsize=8)
        plot.set_yticks(*ticks, fontsize=8)
        plot.set(xlabel="closest person", ylabel="true person")
    return exhibit


def _scores(found: Evaluation, strictness: float) -> Exhibit:
    exhibit = Exhibit(
        f"Scores right of the line get a name: {found.named} of {len(found.members)} for enrolled "
        f"people, and {found.strangers_named} of {len(found.strangers)} when they play strangers. "
        f"The line is at a strictness of {strictness:g}%. The wider the gap between the groups, "
        "the safer the gallery."
    )
    bins = np.histogram_bin_edges([trial.score for trial in found.members + found.strangers], 50)
    with chart(exhibit, 3) as plot:
        for name, trials, colour in (
            ("members", found.members, GREEN),
            ("strangers", found.strangers, GREY),
        ):
            counts = np.histogram([trial.score for trial in trials], bins)[0]
            plot.stairs(counts, bins, fill=True, alpha=0.6, color=colour, label=name)
        plot.axvline(found.threshold, color=AMBER, label="threshold")
        plot.set(xlabel="score, in log odds", ylabel="snapshots")
        plot.legend()
    return exhibit
