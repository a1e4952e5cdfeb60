import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cascades.errors import LiveRecogError
from cascades.face import Portrait
from live_recog import open_gallery
from live_recog.demo.scene import CAST
from live_recog.eigenfaces import features
from live_recog.eigenfaces.background import shipped_background
from live_recog.eigenfaces.basis import unit
from live_recog.eigenfaces.scoring import shipped_calibration, wariness
from live_recog.eigenfaces.templates import fit_templates
from live_recog.recogniser import Recogniser
from tests.support import SUBJECTS, grey_of, names, photo_of
from training.spoiling import Camera


def test_members_are_named_and_strangers_are_not(cast):
    found = {
        who: [names(cast.identify(photo_of(who, n))) for n in (2, 4, 6, 8, 10)] for who in SUBJECTS
    }
    assert all(given in ([], [who]) for who in SUBJECTS for given in found[who])
    assert sum(given == [who] for who in CAST for given in found[who]) >= 18


def test_the_score_is_the_number_that_decides(cast):
    threshold = cast.refitter.fresh().threshold
    for who in SUBJECTS:
        face = cast.identify(photo_of(who))[0]
        assert (face.score > threshold) == (face.label == "known") == (face.confidence > 0.9)


def test_the_classic_method_finds_the_closest_person(cast):
    classic = open_gallery(features="pixels")
    assert [classic.identify(photo_of(who))[0].closest for who in CAST] == list(CAST)


@pytest.mark.parametrize(
    "setting",
    [{"features": "pixel"}, {"detector": "yolo"}, {"strictness": 0}, {"strictness": np.nan}],
)
def test_a_wrong_setting_is_refused(setting):
    with pytest.raises(LiveRecogError):
        open_gallery(**setting)


@given(st.floats(0.01, 19), st.floats(0.1, 1))
def test_stricter_means_a_higher_threshold(percent, more):
    calibration = shipped_calibration("texture")
    assert calibration.threshold(percent) > calibration.threshold(percent + more)


def test_a_mirror_image_only_flips_the_asymmetry(looker):
    portrait = looker.real_faces(grey_of("Ben"))[0][0].portrait
    mirrored = Portrait(
        portrait.grey[:, ::-1].copy(), (143 - portrait.landmarks.conj())[[1, 0, 2, 4, 3]]
    )
    expected = features.texture(portrait)
    expected[features.ASYMMETRY] *= -1
    assert features.texture(mirrored) == pytest.approx(expected, abs=0.08)


@given(st.integers(0, 15), st.floats(0.1, 10), st.integers(0, 99))
def test_a_patch_counts_the_same_however_strong_it_is(patch, gain, seed):
    projection = shipped_background().projections["fine"]
    rows = np.random.default_rng(seed).normal(size=(2, features.FINE.stop)).astype("f4")
    louder = rows.copy()
    np.split(louder, features.PATCHES, axis=1)[patch] *= gain
    assert np.allclose(projection.project(louder), projection.project(rows), atol=1e-4)


@pytest.mark.parametrize("who", CAST)
def test_unclear_snapshots_need_a_higher_score(looker, who):
    sharp = looker.real_faces(grey_of(who))[0][0].portrait
    poor = Camera(1, 0.3, 3, 20).shoot(sharp.grey, np.random.default_rng(0))
    codes = looker.background.encode([sharp, Portrait(poor, sharp.landmarks)])
    templates = fit_templates(np.tile(codes, (10, 1)), np.ones(20, int), looker.background)
    of_sharp, of_poor = wariness(templates, looker.background)[:2]
    assert of_sharp < 0.2
    assert of_poor > 1


@given(st.floats(0.2, 1), st.integers(1, 39))
def test_enrolling_more_people_from_one_room_never_adds_wariness(clarity, people):
    background, wary = shipped_background(), []
    for count in (people, people + 1):
        codes = random_codes(count)
        codes[:, background.parts["clarity"]] = clarity
        wary.append(wariness(fit_templates(codes, np.ones(count, int), background), background)[0])
    assert wary[0] >= wary[1] >= 0


def random_codes(count, seed=0):
    background = shipped_background()
    codes = np.random.default_rng(seed).normal(size=(count, background.code_size)).astype("f4")
    for span in background.parts.values():
        codes[:, span] = unit(codes[:, span])
    return codes


@pytest.mark.parametrize("snapshots", [20, 900])
def test_both_ways_of_solving_give_the_ridge_template(snapshots):
    background, codes = shipped_background(), random_codes(snapshots)
    span = background.parts["asymmetry"]
    codes[:, span] = np.abs(codes[:, span])  # so that none counts as mirrored
    found = fit_templates(codes, np.full(10, snapshots // 10), background).weights["asymmetry"][0]
    rows, variances = codes[:, span].astype(float), background.variances[span]
    scatter = rows.T @ rows + 20 * np.diag(variances + 3 / len(variances))
    assert (
        unit(found) @ unit(np.linalg.solve(scatter, rows[: snapshots // 10].mean(axis=0))) > 0.999
    )
    assert found**2 @ variances == pytest.approx(1, abs=1e-3)


def test_it_works_with_500_people(looker):
    def code(who, number):
        return looker.looks(grey_of(who, number))[0].code

    codes = np.vstack([[code("Ben", number) for number in (1, 3, 5)], random_codes(499 * 3)])
    recogniser = Recogniser.fit(["Ben", *map(str, range(499))], [3] * 500, codes)
    assert [names(recogniser.label(looker.looks(grey_of(who)))) for who in ("Ben", "stranger")] == [
        ["Ben"],
        [],
    ]


def test_scoring_only_the_likeliest_changes_no_answer(looker, monkeypatch):
    own = [looker.looks(grey_of(who, number))[0].code for who in CAST for number in (1, 3, 5)]
    codes = np.vstack([random_codes(200 * 3), own])
    recogniser = Recogniser.fit([*map(str, range(200)), *CAST], [3] * 204, codes)
    probes = np.array([looker.looks(grey_of(who))[0].code for who in CAST])
    quick = recogniser.match(probes)
    monkeypatch.setattr("live_recog.eigenfaces.scoring._CANDIDATES", 204)
    for who, found, full in zip(CAST, quick, recogniser.match(probes), strict=True):
        assert found.closest == full.closest == who
        assert found.score == pytest.approx(full.score, abs=0.01)


def test_corrections_stick_and_can_be_reversed(cast):
    cast.enroll("Ben", photo_of("stranger", 1))  # the mistake
    cast.enroll("Ben", [photo_of("stranger", number) for number in (3, 5, 7)])
    wrong = cast.identify(photo_of("stranger", 2))[0]
    assert wrong.name == "Ben"
    cast.not_this_person(wrong)
    reopened = open_gallery()
    assert names(reopened.identify(photo_of("stranger", 2))) == []
    assert names(reopened.identify(photo_of("Ben", 2))) == ["Ben"]
    reopened.this_is(wrong, "ben")
    assert names(reopened.identify(photo_of("stranger", 2))) == ["Ben"]
