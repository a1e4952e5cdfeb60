"""The front desk, in a real browser: the roster, claims, recent faces and attendance."""

import shutil
from pathlib import Path

import pytest

from enroll.visits import list_visits
from live_recog.kiosk import recent_faces, self_enrolment
from tests.support import eventually, grey_of, names, photo_of, sees

BOB = ("stranger", 250, 150)


def put_on_the_list(session, text):
    Path("list.csv").write_text(text, encoding="utf-8")
    session.enroll_roster("list.csv")


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize("way", ["claim", "add"])
def test_a_visitor_on_the_list_is_confirmed_with_one_tap(cast, stage, open_page, monkeypatch, way):
    monkeypatch.setattr(self_enrolment, "CAPTURE_S", 1.0)
    put_on_the_list(cast, "name,id\nZoë McDonald,7\nZack Hidden,8")
    screen, desk = open_page(stage.address, 390, 844), open_page(stage.operator, 1024, 768)
    stage.show(BOB)
    screen.tap(f"#{way}")
    screen.wait_for_timeout(800)  # or a key under the finger would count as a double tap
    for key in ["z", "o", "éñü", "ë", "space", "m", "c", "shift", *"donald"]:
        screen.locator(f"#keyboard [value={key}]:visible").tap()
    assert screen.input_value("#name") == "Zoë McDonald"
    screen.tap("#consent")
    screen.tap("#start")
    if way == "add":
        screen.tap("#mine")
    sees(screen, "#home", "Thank you")
    assert "Zack" not in screen.content()
    assert cast.gallery.person("Zoë McDonald").snapshot_ids == ()
    desk.locator("#claims").get_by_role("button", name="Confirm").dblclick()
    sees(screen, "#home", "Hello, Zoë McDonald!")
    sees(desk, "#attendance .present", "Zoë McDonald")
    desk.wait_for_selector("#waiting", state="hidden")
    assert len(list_visits(cast.gallery)) == 1
    assert names(cast.identify(photo_of("stranger"))) == ["Zoë McDonald"]


def test_a_face_is_corrected_after_it_has_moved_on(cast, stage, open_page, monkeypatch):
    stage.hub.records_visits = True
    put_on_the_list(cast, "name\nZoë")
    desk = open_page(stage.operator)
    stage.show(BOB)
    sees(desk, "#recent", "Unknown")
    eventually(lambda: stage.hub.recent.newest_first()[0].face.label == "unknown")
    stage.show(("Ada", 250, 150))
    sees(desk, "#recent", "Ada")
    eventually(lambda: not stage.hub.recent.newest_first()[-1].in_view)
    desk.locator("#recent button").last.click()
    desk.fill("#correct-name", "zoe")
    desk.click("#this-is")
    sees(desk, "#recent", "Zoë")
    sees(desk, "#attendance .present", "Zoë")
    desk.locator("#recent").get_by_text("Zoë").click()
    desk.click("#not-them")
    sees(desk, "#headcount", "0 of 5 came")
    stage.show()
    desk.locator("#recent").get_by_text("Ada").click()
    desk.click("#not-them")
    desk.get_by_text("will not be called Ada").wait_for()
    assert names(cast.identify(photo_of("Ada"))) == []
    monkeypatch.setattr(recent_faces, "KEPT_S", 0)
    desk.wait_for_selector("#recent button", state="detached")


def test_a_roster_is_imported_with_a_result_for_each_row(cast, stage, open_page):
    shutil.copy(photo_of("stranger", 1), "EVE.png")
    rows = f"Name;Photo;Group\nEve;eve.png;A\n<b>Fay;{photo_of('other')};A\n;;B\n"
    Path("list.csv").write_text(rows + "".join(f"Guest {n};;B\n" for n in range(120)))
    desk = open_page(stage.operator, 390, 844)
    desk.click("[value=add]")
    desk.set_input_files("#roster [name=sheet]", "list.csv")
    desk.set_input_files("#roster [name=photos]", "EVE.png")
    desk.dblclick("#roster .primary")
    sees(desk, "#roster-note", "Finished: 123 rows. 2 need a look, and come first.")
    sees(desk, "#roster-rows", "Added to the list. 1 photo added.")
    # A sheet cannot make the kiosk read a file of its own machine's.
    assert [len(cast.gallery.person(name).snapshot_ids) for name in ("Eve", "<b>Fay")] == [1, 0]
    for tab in ("add", "people", "setup", "attendance"):
        desk.click(f"[value={tab}]")
        assert not scrolls_sideways(desk), tab
    sees(desk, "#attendance-pages", "1 to 50 of 126")

    desk.select_option("#status", "false")
    desk.locator("#attendance .in").first.dblclick(delay=150)  # the next row slides under it
    sees(desk, "#headcount", "1 of 126 came")
    sees(desk, "#groups", "A: 1 of 2")
    desk.select_option("#status", "true")
    desk.click("#attendance .out")
    desk.click("#attendance summary")
    with desk.expect_download() as download:
        desk.click("#export")
    assert Path(download.value.path()).read_text(encoding="utf-8-sig").count('"yes"') == 1
    desk.click("#attendance .danger")
    sees(desk, "#headcount", "0 of 126 came")


def test_a_half_typed_name_stays_and_a_refused_one_goes(cast, stage, open_page):
    desk = open_page(stage.operator, 1024, 768)
    desk.click("[value=people]")
    ada = desk.locator("#people input").first
    ada.fill("Ben")
    cast.enroll("Zoë", photo_of("other"))
    sees(desk, "#count", "5 people")
    assert ada.input_value() == "Ben"
    ada.press("Enter")
    desk.get_by_text("is taken").wait_for()
    assert ada.input_value() == "Ada"
    desk.fill("#filter", "zoe")
    assert ada.input_value() == "Zoë"
    assert desk.locator("#correct-name").bounding_box()["width"] > 200


def test_a_tall_visitors_label_stays_on_the_screen(cast, stage, open_page):
    cast.rename("Ada", "Augusta Ada King, Countess")
    screen = open_page(stage.address, 1024, 768)
    stage.show((grey_of("Ada", 2, 2.6), -20, -70))
    sees(screen, ".face", "Augusta Ada King, Countess")
    screen.wait_for_timeout(400)  # the box glides
    tag, video = (screen.locator(each).bounding_box() for each in (".face b", "#video"))
    for start, length in (("x", "width"), ("y", "height")):
        assert video[start] <= tag[start] <= video[start] + video[length] - tag[length]


def test_a_capture_that_an_outage_cuts_short_says_so(cast, stage, open_page):
    screen = open_page(stage.address)
    stage.show(BOB)
    screen.tap("#add")
    screen.fill("#name", "Bob")
    screen.tap("#consent")
    screen.tap("#start")
    screen.wait_for_selector("body[data-view=capture]")
    screen.context.set_offline(True)
    screen.wait_for_selector("#notice")
    screen.context.set_offline(False)
    sees(screen, "#home", "That was cut short")
