"""The report as a user asks for it: its options, its probes, and real faces."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cascades.errors import LiveRecogError
from live_recog.demo.scene import FACES
from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.report.material import Material
from live_recog.report.page import render_page
from live_recog.report.probes import MOST_FROM_FOLDER, photos_among, read_probe
from live_recog.report.strangers import Strangers
from tests.live_recog.report.pages import figures, made_up
from tests.support import SUBJECTS, assert_one_line, photo_of, room, run


def report(*options):
    done = run("report", "--output", "page.html", *options)
    assert done.stderr.splitlines()[-1] == f"Wrote {Path('page.html').absolute()}"
    return Path("page.html").read_text(encoding="utf-8")


def test_a_folder_gives_every_study_in_one_file():
    shutil.copytree(FACES, "tree")
    Path("tree/Nobody").mkdir()
    Image.fromarray(room()).save("tree/Nobody/wall.png")
    Image.new("L", (200, 200), 255).save("white.png")
    shutil.move("tree/s5/2.png", "ben.png")
    page = report(
        *("--tree", "tree", "--probe", "tree/Nobody", "white.png", "ben.png"),
        *("--components", "3", "4", "--person", "S5", "--person", "s35"),
    )
    assert page.count("<h2>") == 9
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )
    assert "with no usable face: 1 person." in page
    (used,) = re.findall(r"(\d+) faces of 6 people", page)
    assert f"printed: {len(list(Path('tree').glob('*/*.png'))) - int(used)} file" in page
    wall, white, ben = (figure.caption for figure in figures(page, 5))
    assert "wall.png. No face was found in it, so it looks like nobody" in wall
    assert "looks like nobody" in white
    assert "ben.png. It looks most like s5, and would be named" in ben
    assert re.search(r"white.png[^<]*nothing to rebuild", page)
    assert figures(page, 6)[2].numbers("Components # and #") == [3, 4]
    assert figures(page, 7)[2].each("bdi") == ["s5", "s35"]
    assert figures(page, 9)[1].numbers("default method is right for # (#%)")[1] == 100


def test_cropped_describes_the_tree_and_not_the_probes():
    for who in ("Ada", "Ben"):
        Path("tree", who).mkdir(parents=True)
        for number in (1, 3, 5):
            shutil.copy(photo_of(who, number), Path("tree", who))
    Path("probes").mkdir()
    Image.fromarray(room(("Ben", 40, 40))).save("probes/0.png")
    for number in range(1, MOST_FROM_FOLDER + 2):
        Image.new("L", (20, 20)).save(f"probes/{number}.png")
    page = report("--tree", "tree", "--cropped", "--probe", "probes")
    assert "Ben" in figures(page, 5)[0].caption
    assert len(figures(page, 5)) == MOST_FROM_FOLDER
    assert f"past the first {MOST_FROM_FOLDER} of a folder: 2 probes" in page


def test_a_tight_crop_is_a_face_by_itself(analyser, monkeypatch):
    whole = read_probe(photo_of("Ben"), analyser)
    Image.fromarray(whole.crop).resize((160, 160)).save("tight.png")
    monkeypatch.setattr(analyser.finder, "find", lambda *_: [])  # as it often does on such crops
    tight = read_probe(Path("tight.png"), analyser)
    assert tight.faces == 1
    assert analyser.signature(tight.code) @ analyser.signature(whole.code) > 0.3


@pytest.mark.parametrize(
    ("path", "cause"),
    [("empty", "folder with no photo"), ("a.mp4", "video"), ("no.png", "no such file")],
)
def test_a_probe_that_cannot_be_studied_gets_its_true_cause(analyser, path, cause):
    Path("empty").mkdir()
    with pytest.raises(LiveRecogError, match=cause):
        read_probe(photos_among([Path(path)])[0][0], analyser)


def test_an_unknown_person_gets_one_line(cast):
    assert_one_line(run("report", "--output", "page.html", "--person", "Zed"), "Zed", "--person")


@pytest.mark.parametrize(
    ("takes", "components", "remedy"),
    [
        ([0], (1, 2), "Leave out"),
        ([0, 1, 2], (1, 3), "1 to 2"),
        ([0, 1, 2], (0, 1), "1 to 2"),
        ([0, 1, 2], (2, 2), "different"),
    ],
)
def test_components_that_are_not_there_are_refused(analyser, takes, components, remedy):
    with pytest.raises(LiveRecogError, match=remedy):
        render_page(made_up(analyser, [takes]), [], analyser, components)


def test_a_probe_is_not_tested_against_itself_and_names_stay_text(empty, analyser):
    name = "<b>$\\李雷$"
    empty.enroll(name, photo_of("Ben"))
    probe = read_probe(photo_of("Ben"), analyser)
    page = render_page(LabelledFaces.of_gallery(empty.refitter), [probe], analyser)
    assert "<b>$" not in page
    assert figures(page, 1)[2].each("small") == [name]
    assert "rebuilt from faces in general. Left out" in figures(page, 3)[-1].caption
    (match,) = figures(page, 5)
    assert "A fair test needs" in match.caption
    assert "would be" not in match.caption


@pytest.mark.parametrize("enrolled", [["stranger"], ["stranger", "other"], list(SUBJECTS)])
def test_a_stranger_is_nobody_who_is_enrolled(empty, analyser, enrolled):
    for number, who in enumerate(enrolled):
        empty.enroll(f"P{number}", room((who, 200, 150)))
    material = Material.of(LabelledFaces.of_gallery(empty.refitter))
    strangers = Strangers.of(material, analyser)
    known = [who for who, kept in zip(enrolled, strangers.known, strict=True) if kept]
    theirs = [read_probe(photo_of(who), analyser).code for who in known]
    codes = np.array([stranger.code for stranger in strangers.faces])
    assert (analyser.signature(codes) @ analyser.signature(np.array(theirs)).T).max() < 0.4


def test_one_picture_under_every_name_gives_no_stranger_from_among_them(analyser):
    faces = made_up(analyser, [[0]])
    copies = LabelledFaces(
        faces.model,
        1.0,
        tuple(f"P{number}" for number in range(30)),
        np.arange(30),
        np.zeros(30, int),
        np.repeat(faces.codes, 30, axis=0),
        lambda rows: faces.crops(np.zeros_like(rows)),
    )
    page = render_page(copies, [], analyser)
    assert "two different pictures" in figures(page, 2)[0].caption
    assert "needs the face of someone" in figures(page, 8)[0].caption


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_probe_whose_name_is_not_text(cast):
    shutil.copy(photo_of("Ben"), name := os.fsdecode(b"b\xffn.png"))
    assert "b?n.png" in report("--probe", name)
