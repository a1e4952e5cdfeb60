"""What only real faces or a browser can show."""

import base64
import importlib.util
import re
import shutil
from pathlib import Path

from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.report.page import render_page
from tests.live_recog.report.pages import figures, made_up
from tests.support import require

A4_TEXT_PX = (680, 1009)  # inside margins of 15 mm

LAYOUT = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const shown = all("small, bdi, .matrix span, .map b").filter(each => each.offsetWidth);
  const boxes = all(".columns span").map(each => each.getBoundingClientRect());
  return {
    width: document.documentElement.scrollWidth,
    text: Math.min(...shown.map(each => parseFloat(getComputedStyle(each).fontSize))),
    chart: Math.min(...all(".chart > img").map(each => each.width)),
    tallest: Math.max(...all("figure").map(each => each.offsetHeight)),
    spilling: all("small").filter(each => each.scrollWidth > each.clientWidth).length,
    overprinted: boxes.filter((box, n) =>
      boxes.slice(n + 1, n + 3).some(next => next.top === box.top && next.left < box.right - 1)
    ).length,
  };
}"""


def test_the_texture_map_gathers_real_people(data, empty):
    for number in range(1, 13):
        folder = Path("tree", f"s{number:02}")
        folder.mkdir(parents=True)
        for photo in (data / "gatech" / folder.name).glob("0[1-8].jpg"):
            shutil.copy(photo, folder)
    faces = LabelledFaces.of_tree(Path("tree"), empty.analyser, empty.refitter, False)
    maps = figures(render_page(faces, [], empty.analyser), 7)[1:3]
    (pixels,), (texture,) = (each.numbers("same person for #%") for each in maps)
    assert texture >= 85 > pixels >= 30


def test_it_fits_a_phone_and_a_sheet_of_a4(analyser):
    require(
        shutil.which("chromium") and importlib.util.find_spec("playwright"),
        "Chromium and Playwright are not installed",
    )
    from benchmarks.chromium import chromium

    names = ["W" * 79 + "1", "W" * 79 + "2", "山田太郎左衛門尉景元之助", "محمد عبد الرحمن"]
    names += [f"P{number}" for number in range(58)]
    markup = render_page(made_up(analyser, [[0, 1]] * 62, names), [], analyser)
    assert figures(markup, 7)[1].each("bdi")[:4] == names[:4]
    svg = base64.b64decode(re.search(r'svg\+xml;base64,([^"]*)', markup)[1]).decode()
    font = min(map(float, re.findall(r"font(?:-size)?: ([\d.]+)px", svg)))
    text_to_width = font / float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(markup)
        for media, width in (("screen", 390), ("print", A4_TEXT_PX[0])):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(media=media)
            found = page.evaluate(LAYOUT)
            assert (found["width"], found["spilling"], found["overprinted"]) == (width, 0, 0)
            assert min(found["text"], found["chart"] * text_to_width) >= 10
        assert found["tallest"] <= A4_TEXT_PX[1]
