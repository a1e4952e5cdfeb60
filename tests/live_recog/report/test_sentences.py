"""Each figure is worked out again here by the plainest means, and compared with its sentence."""

import base64
import re
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from live_recog.demo.scene import FACES, STRANGERS
from live_recog.recognition.evaluation import evaluate
from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.report import material, wording
from live_recog.report.page import render_page
from live_recog.report.probes import non_faces, read_probe
from tests.live_recog.report.pages import figures, made_up, text_of

GALLERIES = {
    "one photo": [[0]],
    "one clip": [[0] * 6],
    "1 person": [[0, 1, 2, 3]],
    "2 people": [[0, 0, 1], [0, 1, 2]],
    "12 people": [[0, 0, 1, 2]] * 11 + [[0, 0]],
    "62 people": [[0, 1, 2]] * 62,
    "one photo a person": [[0]] * 33,
}


def as_rows(crops):
    rows = np.array([crop.ravel() for crop in crops], float)
    return (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)


def decomposed(rows):
    """The mean, the singular values and the components."""
    _, singular, components = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    return rows.mean(axis=0), singular[:-1], components[:-1]


def errors(rows, basis, rank):
    centred, components = rows - basis[0], basis[2][:rank]
    return np.sqrt(np.mean((centred - centred @ components.T @ components) ** 2, axis=-1))


def neighbours_alike(places, labels):
    """In percent."""
    total = 0
    for n, place in enumerate(places):
        others = {m: np.sum((place - other) ** 2) for m, other in enumerate(places) if m != n}
        least = min(others.values())
        total += np.mean([labels[m] == labels[n] for m in others if others[m] == least])
    return 100 * total / len(places)


def percents(*expected):
    return pytest.approx(list(expected), abs=1.0)


def hundredths(*expected):
    return pytest.approx(list(expected), abs=0.006)


@dataclass
class Report:
    faces: LabelledFaces
    page: str

    @cached_property
    def rows(self):
        return as_rows(self.faces.crops(np.arange(len(self.faces.people))))

    @cached_property
    def basis(self):
        return decomposed(self.rows)

    @cached_property
    def sittings(self):
        return self.faces.people * 10 + self.faces.takes

    @cached_property
    def testable(self):
        people, takes = self.faces.people, self.faces.takes
        return np.isin(people, people[takes > 0])

    @property
    def measurable(self):
        return len(self.faces.names) > 1 and self.testable.any()


@pytest.fixture(scope="module", params=GALLERIES)
def report(request, analyser):
    faces = made_up(analyser, GALLERIES[request.param])
    return Report(faces, render_page(faces, [], analyser))


@pytest.fixture(scope="module")
def stand_ins(analyser):
    photos = [path for subject in STRANGERS for path in sorted((FACES / subject).iterdir())]
    return [read_probe(path, analyser) for path in photos]


@pytest.fixture(scope="module")
def others(analyser):
    """The rows of the non-faces, and their texture distances."""
    portraits, background = non_faces(), analyser.background
    distances = background.distance(background.encode(portraits))
    return as_rows(portrait.crop() for portrait in portraits), distances


def test_counts_are_in_good_english(report):
    text = text_of(report.page.partition("<body>")[2])
    assert not re.search(r"\b0 of 0\b|\b1 of 1\b|\bnan\b|\binf\b", text)
    assert not re.search(r"(?<![\d.,])1 (people|faces|snapshots|eigenfaces|crops)", text)
    assert re.search(rf"{len(report.rows)} faces? of {len(report.faces.names)} pe", text)


def test_the_mean_and_the_spectrum_are_the_users_own(report):
    tile = re.findall(r'base64,([^"]*)', figures(report.page, 1)[1].markup)[1]
    drawn = cv2.imdecode(np.frombuffer(base64.b64decode(tile), np.uint8), 0).ravel()
    assert np.abs(drawn - (128 + 48 * report.basis[0]).clip(0, 255)).max() < 1.01
    shown, singular = figures(report.page, 2), report.basis[1]
    mixed = ["faces in general" in figure.caption for figure in shown]
    assert mixed == [False] * (len(shown) - 1) + [len(report.rows) < 30]
    if len(report.rows) == 1:
        assert "need at least two" in shown[0].caption
        return
    plain, squared = (100 * np.cumsum(own) / own.sum() for own in (singular, singular**2))
    tiles = len(shown[0].each("small"))
    assert shown[0].numbers("Shown: # of # eigenfaces") == [tiles, len(singular)]
    assert shown[0].numbers("with #% of the variance") == percents(squared[tiles - 1])
    assert shown[1].numbers("is #. The last is #") == pytest.approx(singular[[0, -1]], abs=0.06)
    assert shown[2].numbers("#% of the variance, and #%") == percents(squared[0], plain[0])
    needed = [
        str(np.argmax(own >= goal) + 1) for own in (plain, squared) for goal in (80, 90, 95, 99)
    ]
    assert [cell for cell in shown[3].each("td") if cell.isdigit()] == needed


def test_rebuilding_and_face_or_not_use_strangers(report, stand_ins, others, analyser):
    rebuilt, tests = figures(report.page, 3)[1:], figures(report.page, 8)[1:]
    held_out = (report.faces.people % 8 == 2) & (len(report.rows) >= 30)
    if held_out.any():
        unseen, codes = report.rows[held_out], report.faces.codes[held_out]
    else:
        unseen = as_rows(probe.crop for probe in stand_ins)
        codes = np.array([probe.code for probe in stand_ins])
    assert ("stand-in" in rebuilt[0].caption) != held_out.any()
    distances = analyser.background.distance(codes)
    counts = "keeps # of # unseen faces, and stops # of # non-faces"
    (line,) = tests[-1].numbers("At # it")
    assert tests[-1].numbers(counts) == [
        *(np.sum(distances <= line), len(unseen)),
        *(np.sum(others[1] > line), len(others[1])),
    ]
    for first_and_mixed in (rebuilt, tests[:-1]):
        assert ("mixed with" in first_and_mixed[0].caption) == (len(report.rows) == 1)
        assert ("mixed with" in first_and_mixed[-1].caption) == (np.sum(~held_out) < 30)
    if len(report.rows) == 1:
        return
    basis = decomposed(report.rows[~held_out])
    rank = len(basis[1])
    assert rebuilt[0].numbers("is # with the mean face alone, and # with # eigenface") == (
        hundredths(errors(unseen[0], basis, 0), errors(unseen[0], basis, rank), rank)
    )
    for caption in rebuilt[0].each("small")[1:]:
        used, error = caption.split(": error ")
        assert [float(error)] == hundredths(errors(unseen[0], basis, int(used)))
    used = int(tests[0].numbers("error with # eigenface")[0])
    of_faces, of_others = errors(unseen, basis, used), errors(others[0], basis, used)
    line = np.quantile(of_faces, 0.99)
    assert tests[0].numbers(f"At # it {counts}") == hundredths(
        line, np.sum(of_faces <= line), len(unseen), np.sum(of_others > line), len(of_others)
    )


def test_signatures_and_correlations(report):
    (bars, matrix), people = figures(report.page, 4), report.faces.people
    mean, singular, components = report.basis
    if len(report.faces.names) == 1:
        assert "needs two" in bars.caption
    else:
        means = [report.rows[people == n].mean(axis=0) for n in range(len(bars.each("small")))]
        heights = ((means - mean) @ components.T / singular * len(people) ** 0.5)[:, :20]
        assert bars.numbers("deviations, is #") == pytest.approx([np.abs(heights).max()], abs=0.06)
    if len(people) < 3:
        assert "need three" in matrix.caption
        return
    shown = people < len(matrix.each("li"))
    values, sittings = np.corrcoef(report.rows[shown] - mean), report.sittings[shown]
    one_person = np.equal.outer(people[shown], people[shown])
    for words, pairs in {
        "different sittings": one_person & np.not_equal.outer(sittings, sittings),
        "different people": ~one_person,
    }.items():
        assert (words in matrix.caption) == pairs.any()
        if pairs.any():
            assert matrix.numbers(f"{words} the mean is #") == hundredths(values[pairs].mean())


def test_no_snapshot_is_matched_with_its_own_sitting(report):
    (how, *matches), faces = figures(report.page, 5), report.faces
    if not report.testable.any():
        assert "needs snapshots of them from two sittings" in how.caption
        (stranger,) = matches
        name = re.match(r"This is (?:a snapshot of )?(\w+)", stranger.caption)[1]
        assert name not in re.findall(r"(?:like|with) (P\d+)", stranger.caption)
        return
    assert how.numbers("# of # snapshots") == [len(matches), len(report.rows)]
    signatures = faces.model.background.signature(faces.codes)
    for person, match in enumerate(matches):
        row = np.flatnonzero(faces.people == person)[-1]
        known = report.sittings != report.sittings[row]
        (decision,) = faces.subset(np.flatnonzero(known)).recogniser().decide(faces.codes[[row]])
        verdict = "named" if decision.name else "called unknown"
        assert f" {decision.closest}, and would be {verdict}" in match.caption
        assert match.numbers("score is #") == hundredths(decision.score)
        assert match.numbers("own sitting: # snapshot") == [np.sum(~known)]
        theirs = signatures[known & (faces.people == faces.names.index(decision.closest))]
        likeness = sorted(theirs @ signatures[row], reverse=True)
        assert list(map(float, match.each("small")[1:])) == hundredths(*likeness)


def assert_gathering(report, figure, places):
    """`places` are those of the first faces."""
    if not report.measurable:
        assert "needs two people, one with two sittings" in figure.caption
        return
    people, sittings = report.faces.people[: len(places)], report.sittings[: len(places)]
    chance = 100 * np.equal.outer(people, people)[~np.eye(len(people), dtype=bool)].mean()
    assert figure.numbers("for #% of the # faces, where chance would give #%") == percents(
        neighbours_alike(places, people), len(places), chance
    )
    if by_sitting := neighbours_alike(places, sittings):
        assert figure.numbers("For #% it is from the same sitting") == percents(by_sitting)
    else:
        assert "same sitting" not in figure.caption


def test_components(report):
    (how, *plots), (mean, singular, components) = figures(report.page, 6), report.basis
    assert ("need at least three" in how.caption) == (len(report.rows) < 3)
    assert len(plots) == 2 * (len(report.rows) > 3)
    for plot in plots:
        *pair, share = plot.numbers("Components # and # have #%")
        pair = np.array(pair, int) - 1
        assert [share] == percents(100 * np.sum(singular[pair] ** 2) / np.sum(singular**2))
        shown = report.rows[report.faces.people < len(plot.each("li"))]
        assert_gathering(report, plot, (shown - mean) @ components[pair].T)


def test_the_maps_say_what_is_drawn(report):
    maps = figures(report.page, 7)[1:3]
    assert len(maps) == 2 * (len(report.rows) > 2)
    for drawn in maps:
        pins = re.findall(r'area: (\d+) / (\d+); --colour: (#\w+).*?title="(\w+)"', drawn.markup)
        key = re.findall(r'<i style="--colour: (#\w+).*?<bdi>(\w+)', drawn.markup)
        assert {pin[2:] for pin in pins} == set(key)
        assert len(dict(key)) == len(key)
        names = [report.faces.names[person] for person in report.faces.people]
        assert [pin[3] for pin in pins] == names[: len(pins)]
        assert_gathering(report, drawn, np.array([pin[:2] for pin in pins], int))


def test_identification(report):
    shown, faces, tested = figures(report.page, 9), report.faces, np.sum(report.testable)
    found, captions = evaluate(faces), " ".join(figure.caption for figure in shown)
    assert len(found.members) == tested
    assert (f"get a name: {found.named} of {tested} the right one" in captions) == bool(tested)
    strangers = f"stranger: {found.strangers_named} of {len(report.rows)}."
    assert (strangers in captions) == (len(faces.names) > 1)
    if not report.measurable:
        assert "needs two people" in shown[0].caption
        return
    assert shown[0].numbers("Tested: # of # snapshots") == [tested, len(report.rows)]
    untested = len(set(faces.people[~report.testable]))
    assert (f"second sitting: {untested} person" in captions) == bool(untested)
    best, total, share, rank = shown[1].numbers("at best # of # (#%), with # eigenface")
    folds, right = np.where(report.testable, (faces.takes + faces.people) % 5, -1), 0
    for fold in set(folds) - {-1}:
        out = folds == fold
        places = report.rows @ decomposed(report.rows[~out])[2][: int(rank)].T
        nearest = np.linalg.norm(places[out][:, None] - places[~out], axis=2).argmin(axis=1)
        right += np.sum(faces.people[~out][nearest] == faces.people[out])
    assert [best, total] == [right, tested]
    assert [share] == percents(100 * right / tested)
    wrong = sum(trial.closest != trial.person for trial in found.members)
    assert shown[1].numbers("default method is right for # (") == [tested - wrong]
    assert shown[-1].numbers("someone else for # of # snapshots") == [wrong, tested]


def test_every_figure_that_leaves_people_out_says_so(report):
    faces, everyone = report.faces, len(report.faces.names)
    sheet, _, means = figures(report.page, 1)
    bars, matrix = figures(report.page, 4)
    components = figures(report.page, 6)
    drawn = [
        (sheet, set(re.findall(r'title="(\w+)"', sheet.markup))),
        *((figure, figure.each("small")) for figure in (means, bars)),
        (components[0], components[-1].each("li")),
        *((figure, figure.each("li")) for figure in (matrix, *figures(report.page, 7)[1:3])),
        *((figure, figure.each("li")) for figure in figures(report.page, 9)[3:4]),
    ]
    for figure, names in drawn:
        assert ("--person NAME" in figure.caption) == (0 < len(names) < everyone)
        if 0 < len(names) < everyone:
            assert figure.numbers("uses # of # faces, from # of # people") == [
                *(np.sum(faces.people < len(names)), len(faces.people)),
                *(len(names), everyone),
            ]


def test_a_gallery_that_is_cut_says_so_and_keeps_who_was_chosen(analyser, monkeypatch):
    monkeypatch.setattr(material, "MOST_FACES", 30)
    page = render_page(made_up(analyser, [[0, 1, 2]] * 20), [], analyser, None, ["p19", "P4"])
    assert "The studies use 30 of 60 faces, from 14 of 20 people." in page
    assert figures(page, 1)[2].each("small") == ["P4", "P19"]
    assert figures(page, 7)[1].each("bdi") == ["P4", "P19"]
    assert "uses 6 of 60 faces, from 2 of 20 people" in figures(page, 7)[1].caption


@given(st.lists(st.integers(1, 9), min_size=1, max_size=9), st.integers(1, 50), st.data())
def test_a_limit_is_shared_fairly(counts, most, data):
    people = np.repeat(np.arange(len(counts)), counts)
    first = data.draw(st.lists(st.sampled_from(range(len(counts))), unique=True))
    rows = LabelledFaces(None, 1, (), people, None, None, None).limited(most, first)
    assert len(rows) == min(most, len(people))
    assert np.all(np.diff(rows) > 0)
    kept = np.bincount(people[rows], minlength=len(counts))
    assert kept[first].sum() == min(most, np.isin(people, first).sum())
    assert all(kept[one] >= min(counts[one], kept[first].max() - 2) for one in first)


@given(st.integers(1, 5000), st.data())
def test_a_percentage_is_all_or_none_only_if_it_is(whole, data):
    part = data.draw(st.sampled_from([0, 1, whole // 2, whole - 1, whole]))
    text = wording.percent(part / whole)
    assert (text == "100%", text == "0%") == (part == whole, part == 0)
    assert abs(int(re.search(r"\d+", text)[0]) - 100 * part / whole) <= 1
