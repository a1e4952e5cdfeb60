import json

from live_recog.recognition.evaluation import evaluate
from live_recog.recognition.labelled_faces import LabelledFaces
from tests.support import grey_of, photo_of, run


def test_one_capture_is_never_tested_against_itself(empty):
    for who in ("Ada", "Ben"):
        empty.add_snapshots(
            who, [empty.identify(photo_of(who, n))[0].snapshots[0] for n in range(1, 7)]
        )
    found = evaluate(LabelledFaces.of_gallery(empty.refitter))
    assert found.members == []
    assert len(found.strangers) == 12
    assert "one sitting" in found.retake["Ada"]


def test_near_copies_are_never_tested_against_each_other(empty):
    assert empty.enroll("Ben", [grey_of("Ben", 2, scale) for scale in (0.7, 1.0, 2.0)]).added > 1
    assert evaluate(LabelledFaces.of_gallery(empty.refitter)).members == []


def test_one_face_under_two_names_shows_as_a_confusion(cast):
    cast.enroll("Twin", [photo_of("Ben", number) for number in (2, 4, 6)])
    confusions = evaluate(LabelledFaces.of_gallery(cast.refitter)).confusions
    assert {frozenset(confusion[:2]) for confusion in confusions} == {frozenset({"Ben", "Twin"})}


def test_it_follows_corrections(cast):
    cast.enroll("Twin", [photo_of("Ben", number) for number in (2, 4, 6)])
    cast.this_is(cast.identify(photo_of("Ben", 2))[0], "Ben")
    confusions = json.loads(run("evaluate", "--json").stdout)["confusions"]
    assert not any("Twin" in confusion for confusion in confusions)


def test_it_follows_the_saved_strictness_and_so_does_the_report(cast, tmp_path):
    usual = evaluate(LabelledFaces.of_gallery(cast.refitter))
    cast.gallery.store_setting("strictness", "0.01")
    strict = evaluate(LabelledFaces.of_gallery(cast.refitter))
    assert strict.threshold == cast.refitter.fresh().threshold > usual.threshold
    assert strict.named < usual.named
    run("report", "--output", "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert f"get a name: {strict.named} of {len(strict.members)}" in page


def test_it_points_out_a_stored_stray_and_the_command_that_removes_it(cast):
    assert json.loads(run("evaluate", "--json").stdout)["strays"] == {}
    cast.enroll("Ada", photo_of("other"), confirmed=True)
    assert json.loads(run("evaluate", "--json").stdout)["strays"] == {"Ada": [21]}
    assert "live-recog people remove-snapshot 21" in run("evaluate").stdout
