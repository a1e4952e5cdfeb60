from live_recog.evaluation import evaluate
from live_recog.faceset import FaceSet
from tests.support import grey_of, photo_of


def test_one_capture_is_never_tested_against_itself(empty):
    for who in ("Ada", "Ben"):
        empty.add_snapshots(
            who, [empty.identify(photo_of(who, n))[0].snapshots[0] for n in range(1, 7)]
        )
    found = evaluate(FaceSet.of_gallery(empty.gallery))
    assert found.members == []
    assert len(found.strangers) == 12
    assert "one sitting" in found.retake["Ada"]


def test_near_copies_are_never_tested_against_each_other(empty):
    assert empty.enroll("Ben", [grey_of("Ben", 2, scale) for scale in (0.7, 1.0, 2.0)]).added > 1
    assert evaluate(FaceSet.of_gallery(empty.gallery)).members == []


def test_one_face_under_two_names_shows_as_a_confusion(cast):
    cast.enroll("Twin", [photo_of("Ben", number) for number in (2, 4, 6)])
    confusions = evaluate(FaceSet.of_gallery(cast.gallery)).confusions
    assert {frozenset(confusion[:2]) for confusion in confusions} == {frozenset({"Ben", "Twin"})}
