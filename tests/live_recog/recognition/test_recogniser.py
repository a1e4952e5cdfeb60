import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cascades.errors import LiveRecogError
from cascades.face import Portrait
from enroll.photos import read_photo
from live_recog import open_gallery
from live_recog.demo.scene import CAST
from live_recog.eigenfaces import features
from live_recog.eigenfaces.basis import unit
from live_recog.eigenfaces.templates import fit_templates
from live_recog.recognition.decision import Reason, decide, name_holders
from live_recog.recognition.model import shipped_model
from live_recog.recognition.recogniser import Recogniser
from tests.support import SUBJECTS, grey_of, names, photo_of, room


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
        assert (face.score > threshold) == (face.label == "known")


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
    calibration = shipped_model().calibration
    assert calibration.threshold(percent) > calibration.threshold(percent + more)


def test_a_mirror_image_only_flips_the_asymmetry(analyser):
    portrait = analyser.real_faces(grey_of("Ben"))[0][0].portrait
    mirrored = Portrait(
        portrait.grey[:, ::-1].copy(), (143 - portrait.landmarks.conj())[[1, 0, 2, 4, 3]]
    )
    expected = features.texture(portrait)
    expected[features.ASYMMETRY.start :] *= -1
    assert features.texture(mirrored) == pytest.approx(expected, abs=0.08)


@given(st.integers(0, 15), st.floats(0.1, 10), st.integers(0, 99))
def test_a_patch_counts_the_same_however_strong_it_is(patch, gain, seed):
    projection = shipped_model().background.projections["fine"]
    rows = np.random.default_rng(seed).normal(size=(2, features.FINE.stop)).astype("f4")
    louder = rows.copy()
    np.split(louder, features.PATCHES, axis=1)[patch] *= gain
    visible = np.ones((2, features.PATCHES))
    assert np.allclose(*(projection.project(each, visible) for each in (louder, rows)), atol=1e-4)


@pytest.mark.parametrize("who", CAST)
def test_an_enrolled_photo_is_named_even_at_the_strictest_setting(empty, who):
    empty.enroll(who, photo_of(who))
    assert names(open_gallery(strictness=0.01).identify(photo_of(who))) == [who]


@given(st.integers(0, 999), st.floats(1, 1e6))
def test_no_cue_however_wild_gives_a_score_beyond_what_was_fitted(seed, wildness):
    calibration = shipped_model().calibration
    cues = np.random.default_rng(seed).normal(size=(20, len(calibration.lowest))) * wildness
    cues[:, -1] = np.abs(cues[:, -1])  # the log of the gallery's size
    edge = cues.clip(calibration.lowest, calibration.highest)
    assert np.all(calibration.scores(cues) <= calibration.scores(edge) + 1e-6)


def test_in_a_photo_a_name_goes_to_its_best_face_only(cast):
    faces = cast.identify(room((grey_of("Ben", 1), 60, 100), (grey_of("Ben", 2), 400, 100)))
    best, other = sorted(faces, key=lambda face: -face.score)
    assert (best.name, other.name, other.reason) == ("Ben", None, Reason.NAME_IN_USE)


@given(st.lists(st.tuples(st.sampled_from("ABC"), st.floats(-9, 9))))
def test_each_name_that_is_earned_has_one_holder_with_the_best_score(faces):
    holders = name_holders([decide(name, score, 2.0) for name, score in faces])
    assert holders.keys() == {name for name, score in faces if score > 2}
    for name, row in holders.items():
        assert faces[row] == max(face for face in faces if face[0] == name)


def random_codes(count, seed=0):
    background = shipped_model().background
    codes = np.random.default_rng(seed).normal(size=(count, background.code_size)).astype("f4")
    for span in background.parts.values():
        codes[:, span] = unit(codes[:, span])
    return codes


@pytest.mark.parametrize("snapshots", [20, 900])
def test_both_ways_of_solving_give_the_ridge_template(snapshots):
    background, codes = shipped_model().background, random_codes(snapshots)
    span = background.parts["asymmetry"]
    codes[:, span] = np.abs(codes[:, span])  # so that none counts as mirrored
    found = fit_templates(codes, np.full(10, snapshots // 10), background).weights["asymmetry"][0]
    rows, variances = codes[:, span].astype(float), background.variances[span]
    scatter = rows.T @ rows + 20 * np.diag(variances + 3 / len(variances))
    assert (
        unit(found) @ unit(np.linalg.solve(scatter, rows[: snapshots // 10].mean(axis=0))) > 0.999
    )
    assert found**2 @ variances == pytest.approx(1, abs=1e-3)


@pytest.fixture(scope="module")
def crowd(data, analyser):
    """One code each for 300 real people."""
    photos = {line.split("/")[0]: line for line in (data / "lfw/train.txt").read_text().split()}
    found = (
        analyser.analyse(read_photo(data / "lfw" / path)) for path in list(photos.values())[:320]
    )
    return np.array(
        [observations[0].code for observations in found if observations and observations[0].is_face]
    )[:300]


def among(crowd, analyser):
    own = [analyser.analyse(grey_of(who, number))[0].code for who in CAST for number in (1, 3, 5)]
    everyone, counts = [*map(str, range(len(crowd))), *CAST], [1] * len(crowd) + [3] * len(CAST)
    return Recogniser.fit(analyser.model, everyone, counts, np.vstack([crowd, own]))


def test_it_works_among_300_real_people(crowd, analyser):
    recogniser = among(crowd, analyser)
    found = [names(recogniser.label(analyser.analyse(grey_of(who)))) for who in ("Ben", "stranger")]
    assert found == [["Ben"], []]


def test_scoring_only_the_likeliest_changes_no_answer(crowd, analyser, monkeypatch):
    recogniser = among(crowd, analyser)
    probes = np.array([analyser.analyse(grey_of(who))[0].code for who in CAST])
    quick = recogniser.decide(probes)
    monkeypatch.setattr("live_recog.eigenfaces.cues._CANDIDATES", 304)
    for who, found, full in zip(CAST, quick, recogniser.decide(probes), strict=True):
        assert found.closest == full.closest == who
        assert found.score == pytest.approx(full.score, abs=0.01)


def test_a_face_is_decided_the_same_whatever_faces_come_with_it(cast, monkeypatch):
    monkeypatch.setattr("live_recog.eigenfaces.cues._CANDIDATES", 1)
    photos = [photo_of(who, number) for who in SUBJECTS for number in (2, 4, 6)]
    codes = np.array([faces[0].observation.code for faces in cast.identify_many(photos)])
    recogniser = cast.refitter.fresh()
    for code, together in zip(codes, recogniser.decide(codes), strict=True):
        (alone,) = recogniser.decide(code[None])
        assert together.closest == alone.closest
        assert together.score == pytest.approx(alone.score, abs=0.002)


def test_the_features_that_decide_do_not_change_what_is_enrolled(empty, monkeypatch):
    monkeypatch.setattr("live_recog.recognition.model.TYPICAL_PIXEL_ERROR", 1e-3)
    monkeypatch.setattr("live_recog.eigenfaces.faceness.SURE_FIT", np.inf)
    empty.decide_on("pixels")
    assert [face.label for face in empty.identify(photo_of("Ada"))] == ["not_face"]
    assert empty.enroll("Ada", photo_of("Ada")).added == 1
