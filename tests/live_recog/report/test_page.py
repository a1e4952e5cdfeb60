import base64
import re
import shutil

import pytest
from PIL import Image

from live_recog.demo.scene import FACES
from tests.support import photo_of, room, run


def report(tmp_path, *options):
    done = run("report", "--output", "page.html", *options)
    assert done.stderr == f"Wrote {tmp_path / 'page.html'}\n"
    return (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_folder_gives_every_study_in_one_file(tmp_path):
    Image.fromarray(room()).save("wall.png")
    shutil.copy(photo_of("Ben"), "ben.png")
    page = report(
        tmp_path, "--tree", FACES, "--probe", "wall.png", "ben.png", "--components", "3", "4"
    )
    assert page.count("<h2>") == 9
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )
    assert "ben.png. It looks most like s5, and would be named" in page
    assert re.search(r"wall.png. It looks most like \w+, and is not a face", page)
    assert "The default method reaches 100.0%" in page


@pytest.mark.parametrize("snapshots", [1, 4])
def test_one_person_with_a_name_made_of_markup(empty, tmp_path, snapshots):
    empty.enroll("<b>$\\李雷$", [photo_of("Ben", number + 1) for number in range(snapshots)])
    page = report(tmp_path)
    assert "<b>" not in page
    assert not re.search(r"\bnan\b", re.sub(r"data:[^\"]*", "", page))
    charts = "".join(
        base64.b64decode(svg).decode() for svg in re.findall(r"svg\+xml;base64,([^\"]*)", page)
    )
    assert "&lt;b&gt;$\\李雷$" in charts
